// A row has the numbers of the lines that it shows, and 0 for a side that it lacks.

export const linesOf = (text) => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

// rowsOf lays out a whole file. Where a hunk replaces line for line, each knows its mate on the other side.
export function rowsOf(hunks, newLength, split) {
  const rows = [];
  let [before, after] = [0, 0];
  const sameUntil = (line) => {
    while (after < line) rows.push({ old: ++before, new: ++after });
  };
  for (const { new: start, removed, added } of hunks) {
    sameUntil(start);
    const old = (i) => (i <= removed ? before + i : 0);
    const now = (i) => (i <= added ? after + i : 0);
    const mates = (i) => (old(i) && now(i) ? { old: old(i), new: now(i) } : null);
    if (split) {
      for (let i = 1; i <= Math.max(removed, added); i++) {
        rows.push({ old: old(i), new: now(i), changed: true, mates: mates(i) });
      }
    } else {
      for (let i = 1; i <= removed; i++) rows.push({ old: old(i), new: 0, changed: true, mates: mates(i) });
      for (let i = 1; i <= added; i++) rows.push({ old: 0, new: now(i), changed: true, mates: mates(i) });
    }
    before += removed;
    after += added;
  }
  sameUntil(newLength);
  return rows;
}

// differing returns the words of a line that its mate lacks, as [from, to], unless the two have little in common.
export function differing(line, mate) {
  const shorter = Math.min(line.length, mate.length);
  let [head, tail] = [0, 0];
  while (head < shorter && line[head] === mate[head]) head++;
  while (tail < shorter - head && line.at(-1 - tail) === mate.at(-1 - tail)) tail++;
  const inWord = /[\w\ud800-\udfff]/;
  while (head > 0 && inWord.test(line[head - 1])) head--;
  while (tail > 0 && inWord.test(line.at(-tail))) tail--;
  const common = line.slice(0, head).trim().length + tail;
  return common * 3 >= Math.min(line.trim().length, mate.trim().length) ? [head, line.length - tail] : null;
}
