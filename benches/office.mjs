// Excel and Word files of one table, by Runform and by scripts with exceljs and docx. Whole processes are timed:
// Runform reads its store and collects the report, while the scripts are handed the finished table.

import path from 'node:path';
import { binary, blobs, freshFolder, measure, median, spell, table } from './support.mjs';

const ROUNDS = 5;
const project = freshFolder();
measure([binary, 'merge', blobs({ tests: 10_000, shards: 8 }), '--format', 'json'], project);
measure([binary, 'report', 'results', '-format=json', '-out=table.json'], project);

const row = table('Excel and Word, 10,000 rows', ['Format and peer', 'The peer', 'Runform', 'Times faster']);
for (const [format, peer] of Object.entries({ xlsx: 'exceljs', docx: 'docx' })) {
  const rounds = Array.from({ length: ROUNDS }, () => [
    measure([binary, 'report', 'results', `-format=${format}`, `-out=ours.${format}`], project),
    measure([process.execPath, path.join(import.meta.dirname, 'office-peer.mjs'), peer, 'table.json', `theirs.${format}`], project),
  ]);
  const [ours, theirs] = [0, 1].map(side => median(rounds.map(round => round[side])));
  row(`${format}, \`${peer}\``, spell(theirs), spell(ours), (theirs.seconds / ours.seconds).toFixed(1));
}
