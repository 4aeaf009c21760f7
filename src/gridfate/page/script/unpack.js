// The reverse of packing.py.

const ARRAYS = {
  u1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  i4: Int32Array,
  f4: Float32Array,
  f8: Float64Array,
};

async function inflated(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const { readable, writable } = new DecompressionStream("deflate");
  const writer = writable.getWriter();
  writer.write(bytes);
  writer.close();
  return new Uint8Array(await new Response(readable).arrayBuffer());
}

async function unpackedArray({ array, stepped, bytes }) {
  const planes = await inflated(bytes);
  const size = ARRAYS[array].BYTES_PER_ELEMENT;
  const length = planes.length / size;
  const joined = new Uint8Array(planes.length);
  for (let plane = 0; plane < size; plane++) {
    for (let at = 0; at < length; at++) joined[at * size + plane] = planes[plane * length + at];
  }
  const values = new ARRAYS[array](joined.buffer);
  for (let at = 0, value = 0; stepped && at < length; at++) {
    value = values[at] = (value + ((values[at] >> 1) ^ -(values[at] & 1))) & 0xffff;
  }
  return values;
}

async function unpacked(value) {
  if (value.array) return unpackedArray(value);
  const nested = Object.keys(value).filter((key) => value[key] && typeof value[key] === "object");
  await Promise.all(nested.map(async (key) => (value[key] = await unpacked(value[key]))));
  return value;
}

export async function unpackReel(packed) {
  const reel = await unpacked(packed);
  const [now, before] = reel.takes;
  before?.changes?.forEach((change, at) => (before.changes[at] = change ^ now.changes[at]));
  const [old, steps] = [before?.heights?.steps, now.heights?.steps];
  if (old && steps) old.forEach((step, at) => (old[at] = step + steps[at]));
  return reel;
}
