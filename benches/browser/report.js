// Metrics, and the Markdown table that reports them.

/** `samples` is a number or an array of numbers, in `unit`. The optional `budget` applies to the largest sample. */
export function createMetric(name, samples, unit, budget) {
  return { name, samples: [samples].flat().sort((a, b) => a - b), unit, budget };
}

export function getMedian({ samples }) {
  return samples[Math.floor(samples.length / 2)];
}

function formatValue(value, unit) {
  return `${value.toLocaleString("en", { maximumFractionDigits: value < 1 ? 4 : 0 })} ${unit}`.trim();
}

export function printReport(title, metrics) {
  console.log(`\n### ${title}\n\n| Measure | Median | Worst | Budget |\n| --- | ---: | ---: | --- |`);
  for (const metric of metrics) {
    const { name, samples, unit, budget } = metric;
    const worst = samples.at(-1);
    const worstCell = samples.length > 1 ? formatValue(worst, unit) : "";
    let budgetCell = "";
    if (budget !== undefined) budgetCell = `${formatValue(budget, unit)}: ${worst <= budget ? "met" : "MISSED"}`;
    console.log(`| ${name} | ${formatValue(getMedian(metric), unit)} | ${worstCell} | ${budgetCell} |`);
  }
}
