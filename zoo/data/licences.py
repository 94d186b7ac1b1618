"""Who made each of our data sets, and on what terms. A model card quotes these."""

_SPIDER = "Yu et al. and their annotators at Yale, CC BY-SA 4.0"
_VARIANT = "Gan et al. (2021), MIT, derived from Spider, which is CC BY-SA 4.0"
_EVERYDAY = "Model-written and model-labelled, over tables of Spider (CC BY-SA 4.0) and WikiSQL (BSD-3-Clause)"
_WIKISQL = "Zhong, Xiong and Socher (2017) and their crowd workers, BSD-3-Clause, over tables from Wikipedia"
_CHART2TEXT = "Obeid and Hoque (2020), from Statista's charts and captions. No licence is known."
_ROTOWIRE = "Wiseman, Shieber and Rush (2017), from rotowire.com's reports. No licence is given."
_SAMPLE = "TableZoo's own sample, Apache-2.0"

LICENCES = {
    **dict.fromkeys(("sparc", "cosql", "spider"), _SPIDER),
    **dict.fromkeys(("spider-syn", "spider-dk"), _VARIANT),
    **dict.fromkeys(("everyday", "everyday-tables"), _EVERYDAY),
    **dict.fromkeys(("wikisql", "wikisql-1000"), _WIKISQL),
    "quora": "Quora's question pairs. No licence is given, and Quora's terms may allow only non-commercial use.",
    "finqa": "Chen et al. (2021) and their annotators, CC BY 4.0",
    "tatqa": "Zhu et al. (2021) and their annotators, CC BY 4.0",
    "multihiertt": "Zhao et al. (2022) and their annotators, MIT",
    "everyday-pages": "Model-written and model-labelled, over tables of FinQA and TAT-QA, which are CC BY 4.0",
    **dict.fromkeys(("chart2text", "chart2text-80-5-15"), _CHART2TEXT),
    "statista": "Kantharaj et al. (2022), from Statista's charts and captions. A third party gives GPL-3.0.",
    "everyday-charts": "Computed from the tables of Chart2Text, for which no licence is known",
    "wikibio": "Lebret, Grangier and Auli (2016) and Wikipedia's editors, CC BY-SA 3.0",
    **dict.fromkeys(("rotowire", "rotowire-valid"), _ROTOWIRE),
    "mlb": "Puduppully, Dong and Lapata (2019). Its data card allows only non-commercial research.",
    **dict.fromkeys(("sample", "table-sample", "paraphrase-sample", "page-sample", "chart-sample"), _SAMPLE),
}
