// Writes a report's table as a team would without Runform: node office-peer.mjs exceljs|docx TABLE.json OUT

import fs from 'node:fs';

const [peer, input, output] = process.argv.slice(2);
const { title, headers, rows } = JSON.parse(fs.readFileSync(input, 'utf8'));
const statusColumn = headers.indexOf('Status');
const washes = { passed: 'DFF5E3', failed: 'FFE5E3', warning: 'FFF3C9', broken: 'F1E8FF', skipped: 'EBEEF1' };

if (peer === 'exceljs') {
  const { default: Excel } = await import('exceljs');
  const workbook = new Excel.Workbook();
  const sheet = workbook.addWorksheet('Tests', { views: [{ state: 'frozen', ySplit: 1 }] });
  sheet.columns = headers.map(header => ({ header, width: 30 }));
  sheet.getRow(1).font = { bold: true };
  sheet.autoFilter = { from: 'A1', to: { row: 1, column: headers.length } };
  for (const row of rows) {
    const fgColor = { argb: `FF${washes[row[statusColumn]]}` };
    sheet.addRow(row).getCell(statusColumn + 1).fill = { type: 'pattern', pattern: 'solid', fgColor };
  }
  await workbook.xlsx.writeFile(output);
} else {
  const { Document, HeadingLevel, Packer, Paragraph, Table, TableCell, TableRow } = await import('docx');
  const cell = (value, column) =>
    new TableCell({
      children: [new Paragraph(String(value))],
      shading: column === statusColumn ? { fill: washes[value] } : undefined,
    });
  const table = new Table({ rows: [headers, ...rows].map((row, index) => new TableRow({ children: row.map(cell), tableHeader: index === 0 })) });
  const children = [new Paragraph({ text: title, heading: HeadingLevel.TITLE }), table];
  fs.writeFileSync(output, await Packer.toBuffer(new Document({ sections: [{ children }] })));
}
