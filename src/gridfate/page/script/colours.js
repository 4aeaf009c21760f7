// Colours as the words of an ImageData, whose lowest byte is red.

export const INK = "#1c2630";
export const ALERT = "#c1121f";
export const ACCENT = "#0b5fa5";
export const MUTED = "#9aa5b0";

export function pixel(hex) {
  const value = parseInt(hex.slice(1), 16);
  return (0xff000000 | ((value & 0xff) << 16) | (value & 0xff00) | (value >> 16)) >>> 0;
}

/** One colour with a share of another, in 256ths. */
export function blend(under, over, share) {
  const rest = 256 - share;
  const ends = (((under & 0xff00ff) * rest + (over & 0xff00ff) * share) >>> 8) & 0xff00ff;
  const green = (((under & 0xff00) * rest + (over & 0xff00) * share) >>> 8) & 0xff00;
  return (0xff000000 | ends | green) >>> 0;
}

/** 256 colours that run evenly through some. */
export function gradient(stops) {
  const colours = stops.map(pixel);
  return Uint32Array.from({ length: 256 }, (_, at) => {
    const place = (at / 256) * (colours.length - 1);
    const stop = Math.floor(place);
    return blend(colours[stop], colours[stop + 1], Math.round((place - stop) * 256));
  });
}
