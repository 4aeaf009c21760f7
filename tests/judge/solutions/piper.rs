// Follow each walk by recursion, and count those that run into themselves.
use std::io::Read;

fn walk(cell: usize, cols: usize, arrows: &[u8], state: &mut [u8]) -> usize {
    let next = match arrows[cell] {
        b'U' => cell - cols,
        b'D' => cell + cols,
        b'L' => cell - 1,
        _ => cell + 1,
    };
    state[cell] = 1;
    let zones = match state[next] {
        0 => walk(next, cols, arrows, state),
        seen => (seen == 1) as usize,
    };
    state[cell] = 2;
    zones
}

fn main() {
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).unwrap();
    let rows: Vec<&str> = text.lines().skip(1).collect();
    let arrows = rows.concat().into_bytes();
    let mut state = vec![0; arrows.len()];
    let mut zones = 0;
    for cell in 0..arrows.len() {
        if state[cell] == 0 {
            zones += walk(cell, rows[0].len(), &arrows, &mut state);
        }
    }
    println!("{}", zones);
}
