"""TransChartText: captions written in variables, which are filled from the chart."""
