"""The page's layout and buttons, in Gradio."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from zoo.serving.demo.visits import VISITS, ChartVisit, DatabaseVisit, Options, PageVisit, Visit


class Tab:
    """One task's models, and the visit of each browser tab that is open."""

    def __init__(self, kind: type[Visit], models: Mapping[str, Any], root: Path) -> None:
        self.kind = kind
        self.visits: dict[str | None, Visit] = defaultdict(partial(kind, models, root))

    def lay_out(self) -> None:
        """The file on the left, and the answers on the right."""
        with gr.Tab(self.kind.label), gr.Row():
            with gr.Column(scale=1):
                dropped = gr.File(label="Your file", file_count="multiple", height=130)
                gr.HTML(f'<p class="note">{self.kind.files}. Or try a sample:</p>', apply_default_css=False)
                with gr.Row():
                    samples = {name: gr.Button(name, size="sm", min_width=100) for name in self.kind.samples}
                with gr.Accordion("Reading options", open=False):
                    table = gr.Textbox(label="Only this table or sheet (--table)", max_lines=1)
                    encoding = gr.Textbox(label="Encoding (--encoding)", placeholder="detected", max_lines=1)
                    again = gr.Button("Read again", size="sm")
                self.reading = gr.HTML(apply_default_css=False)
            with gr.Column(scale=2):
                options = [table, encoding]
                if self.kind is ChartVisit:
                    options.append(self._line("Title", "What is measured, where and when"))
                    triggers = [options[-1].submit]
                else:
                    question, triggers = self._line("Question", "Ask in English, and press Enter"), []
                if self.kind is DatabaseVisit:
                    with gr.Row():
                        undo, reset = gr.Button("Undo", size="sm"), gr.Button("New topic", size="sm")
                self.answers = gr.HTML(apply_default_css=False)

        def take(visit: Visit, paths: list[str] | None, *texts: str) -> list[Any]:
            visit.take(list(map(Path, paths or ())), _options(*texts))
            return [None, *astuple(visit.options)[: len(texts)]]

        def pick(name: str, visit: Visit, *texts: str) -> tuple[Any, ...]:
            visit.pick(name, _options(*texts))
            return astuple(visit.options)[: len(texts)]

        def ask(visit: DatabaseVisit | PageVisit, text: str | None) -> list[str]:
            visit.ask(text or "")
            return [""]

        self._on([dropped.upload], take, [dropped, *options], rewrites=True)
        self._on([again.click, *triggers], lambda visit, *texts: visit.read(_options(*texts)), options)
        for name, button in samples.items():
            self._on([button.click], partial(pick, name), options, rewrites=True)
        if self.kind is not ChartVisit:
            self._on([question.submit], ask, [question], rewrites=True)
        if self.kind is DatabaseVisit:
            self._on([undo.click], DatabaseVisit.undo, [])
            self._on([reset.click], DatabaseVisit.reset, [])

    @staticmethod
    def _line(label: str, placeholder: str) -> gr.Textbox:
        return gr.Textbox(label=label, placeholder=placeholder, max_lines=1, submit_btn=True)

    def _on(self, triggers: list[Any], act: Callable[..., Any], inputs: list[Any], rewrites: bool = False) -> None:
        """`act` takes the visit and the inputs, and if it `rewrites` them, gives their new values.

        A tab's events run one at a time, since a chat is not for several threads.
        """

        def handle(request: gr.Request, *values: Any) -> list[Any]:
            visit = self.visits[request.session_hash]
            written = act(visit, *values) or ()
            return [visit.reading, visit.transcript(), *written]

        outputs = [self.reading, self.answers, *(inputs if rewrites else ())]
        gr.on(triggers, handle, inputs, outputs, show_progress_on=self.answers, concurrency_id=self.kind.label)

    def leave(self, request: gr.Request) -> None:
        """The visitor has closed or reloaded the page."""
        if visit := self.visits.pop(request.session_hash, None):
            visit.close()


def _options(*texts: str | None) -> Options:
    return Options(*((text or "").strip() or None for text in texts))


def build_page(models: Mapping[str, Any], root: Path) -> gr.Blocks:
    """A tab for each task that some model has. Visitors' files are kept under `root`."""
    with gr.Blocks(title="TableZoo", analytics_enabled=False, fill_width=True) as page:
        gr.Markdown("# TableZoo")
        for task in dict.fromkeys(model.task for model in models.values()):
            tab = Tab(VISITS[task], {name: model for name, model in models.items() if model.task == task}, root)
            tab.lay_out()
            page.unload(tab.leave)
    return page
