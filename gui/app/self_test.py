"""`ladera self-test`: opens the real window, runs the built-in labs through it, and exports."""

import argparse
import csv
import pkgutil
import sys
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QImage

from core import VERSION
from core.all_kernels import all_kernels
from core.base import hand_in_file, i18n
from core.base.errors import InputError
from core.base.files import protect
from core.base.i18n import LANGUAGES, tr
from core.base.streams import printing, tell
from core.compiled.backend import store
from core.compiled.crew import core_count, occupying_a_core
from core.engine.run import Run
from core.engine.stack import stack_code
from core.export.folder import PICTURE_FORMATS, plan_folder
from core.export.hand_in import write_hand_in
from core.export.picture_options import PictureOptions
from core.export.plan import Plan
from core.lab import labfile
from core.lab.examples import example_problem
from core.lab.guide import Guide
from core.lab.model import Lab
from core.methods import METHODS
from core.problems import read_problem
from core.problems.network.saved_model import load_model
from core.settings.toml_section import Section
from core.studies.lab_results import LabResults
from core.studies.run_study import SUMMARY
from core.tables import parse_table
from core.tables.csvfile import Dialect
from gui.app.application import create_application
from gui.app.tab_bar import MULTISTART
from gui.app.window import Window
from gui.base.preferences import Preferences

if TYPE_CHECKING:
    from gui.tabs.tab import Tab

PATIENCE_SECONDS = 180
# Iterations of each lab's first runs, from independent NumPy programs.
KNOWN_COUNTS = {"paper-filter": [70, 13, 1, 2, 27], "paper-network": [25079, 117, 462512]}
SIGNATURES = {".png": b"\x89PNG", ".svg": b"<?xml", ".pdf": b"%PDF", ".gif": b"GIF89a"}
NEED_NUMBA = (".backend.compiler", ".backend.numba_")
LARGE_NETWORK = {"kind": "network", "layers": [1, 20, 1], "points": 10_000, "target": "sin(3 p)"}
PRACTICE = """
format = 1
practice = true
variables = { A = { low = 2, high = 4, step = 0.01 } }
question = [{ text = "2 / {A}", answer = "2 / lambda_max" }]
[[experiment]]
problem = { kind = "quadratic", A = [["{A}", 0], [0, 1]] }
run = [{ method = "steepest-descent", start = [1, 1], rate = 0.1 }]
"""


class CheckError(Exception):
    pass


def require(condition: object, failure: str) -> None:
    if not condition:
        raise CheckError(failure)


class SelfTest:
    def __init__(self, folder: Path, screenshot: Path | None) -> None:
        self.folder, self.screenshot = folder, screenshot
        self.errors: list[str] = []
        self.window = Window(Preferences(folder))
        self.window.exporter.failed.disconnect()
        self.window.exporter.failed.connect(self.errors.append)

    def checks(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield tr("first plot"), self._open
        yield tr("every module"), self._import_modules
        yield tr("compiled code"), self._load_kernels
        yield tr("one run on every core"), self._share_a_run
        for name in labfile.builtin_labs():
            yield tr("lab {name}", name=name), partial(self._run_lab, name)
        yield tr("inspector, theory and sweep"), self._explore
        yield tr("table, training and hand-in"), self._train
        yield tr("time series"), self._forecast
        yield tr("full window, preview and GIF"), self._lecture
        yield tr("setting a lab"), self._set
        yield tr("question, pin and hand-in"), self._answer
        yield tr("marking a class"), self._mark
        yield tr("save and open"), self._save_and_open
        for name in KNOWN_COUNTS:
            yield tr("export {name}", name=name), partial(self._export, name)
        yield tr("languages and help"), self._switch_languages

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (self.errors or condition()):
            require(time.monotonic() < deadline, tr("it did not finish in time"))
            loop = QEventLoop()
            QTimer.singleShot(5, loop.quit)
            loop.exec()
        if self.errors:
            raise CheckError(self.errors.pop())

    def settled_tab(self) -> "Tab":
        self.wait_until(lambda: (tab := self.window.tabs.current) and tab.is_settled)
        tab = self.window.tabs.current
        assert tab is not None
        for canvas in tab.canvases:
            require(
                not canvas.isVisible() or _has_ink(canvas.grab().toImage()), tr("a plot is blank")
            )
        return tab

    def _open(self) -> None:
        self.window.show_first()
        self.window.start()
        self.settled_tab()
        if self.screenshot:
            require(self.window.grab().save(str(self.screenshot)), str(self.screenshot))

    def _import_modules(self) -> None:
        """Many are imported on first use, and may need a library that a bundle leaves out."""
        # By way of their parts, since an installed copy has them under other names.
        for part in ("core.base", "gui.base"):
            package = import_module(part.removesuffix(".base"))
            for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                if not any(name in module.name for name in NEED_NUMBA):
                    import_module(module.name)

    def _load_kernels(self) -> None:
        """Every one, since a damaged file shows only when a lab first needs it."""
        for kernel in all_kernels():
            kernel.load()
        # A stack's code is compiled on the spot, even in a bundle.
        problem, method = example_problem("formula"), METHODS["adam"]
        require(stack_code(problem, method, method.defaults()), tr("compiled code"))

    def _share_a_run(self) -> None:
        """It must end on the same digits as when no core is free to help."""
        problem, method = read_problem(Section(LARGE_NETWORK)), METHODS["levenberg-marquardt"]
        settings = method.defaults() | {"max_iterations": 5}

        def end() -> list[float]:
            return list(Run(problem, method, settings, problem.default_start(0)).finish().state.x)

        shared = end()
        with ExitStack() as busy:
            for _ in range(core_count()):
                busy.enter_context(occupying_a_core())
            require(end() == shared, tr("the threads changed a result"))

    def _run_lab(self, name: str) -> None:
        tabs = self.window.tabs
        self.window.document.open(labfile.load(labfile.builtin_labs()[name]), None)
        experiments = self.window.document.lab.experiments
        for index, editor in enumerate(tabs.editors):
            for choice in editor.choices:
                if index == MULTISTART and not experiments[choice].multistarts:
                    continue
                tabs.setCurrentIndex(index)
                editor.show_experiment(choice)
                tab = self.settled_tab()
                if choice == 0 and index != MULTISTART and (known := KNOWN_COUNTS.get(name)):
                    results = tab.canvases[0].scene.runs.results.values()
                    for wanted, result in zip(known, results, strict=False):
                        close = abs(result.iterations - wanted) <= 1e-4 * wanted
                        require(close, f"{result.iterations} ≠ {wanted}")

    def _explore(self) -> None:
        from gui.tabs.surface.tab import ExperimentTab

        for name in ("guided-04-newton", "guided-05-lms", "guided-06-backpropagation"):
            self.window.document.open(labfile.load(labfile.builtin_labs()[name]), None)
            tab = self.settled_tab()
            assert isinstance(tab, ExperimentTab)
            for key in tab.panels.offers:
                tab.panels.open(key)
                self.settled_tab()

    def _train(self) -> None:
        """From a spreadsheet, through the window, to a saved network that predicts."""
        rows = [(k / 10, (k / 10) ** 2) for k in range(-30, 31)]
        _write_spreadsheet(self.folder / "Año.ods", rows)
        self.window.document.open(Lab(), None)
        self.window.tabs.take_table(self.folder / "Año.ods")
        guide = Guide({"en": r"**F** at $\sqrt{x^2}$"})
        lab = Lab(experiments=(self.settled_tab().editor.experiment,), guide=guide)
        handed_in = self.folder / f"Año{hand_in_file.SUFFIX}"
        self._carry_out({handed_in: partial(write_hand_in, LabResults(lab))})
        plan = plan_folder(self.folder / "table", LabResults(labfile.load(handed_in)), Dialect())
        self._carry_out(plan)
        model = load_model(next(path for path in plan if path.suffix == ".json"))
        outputs = model.outputs(model.columns_in(parse_table("1.5\n2.5")))
        require(abs(outputs[0, 0] - 2.25) < 0.3, f"{outputs[0, 0]} ≠ 2.25")

    def _forecast(self) -> None:
        """Dates on an axis need libraries of their own, and so does an old encoding."""
        from gui.tabs.data.tab import DataTab

        rows = (f"{2020 + k // 12}-{k % 12 + 1:02}-01;{10 + k % 4},5" for k in range(60))
        (path := self.folder / "series.csv").write_text("\n".join(["Día;y", *rows]), "cp1252")
        self.window.document.open(Lab(), None)
        self.window.tabs.take_table(path)
        tab = self.settled_tab()
        assert isinstance(tab, DataTab)
        require(tab.dataset.task == "forecast", path.name)
        results = LabResults(self.window.document.lab)
        self._carry_out(plan_folder(self.folder / "series", results, Dialect(), ("png",)))

    def _set(self) -> None:
        """The editor's pages, the check of the key, and the students' copy in its window."""
        from core.export.assignment import write_assignment

        instructor, master = self.window.instructor, labfile.loads(PRACTICE)
        self.window.document.open(master, None)
        instructor.check_key()
        panel = instructor.panel
        assert panel is not None
        self.wait_until(lambda: panel.check.check)
        require(panel.check.check and panel.check.check.is_sound, panel.check.verdict.text())
        for page in range(panel.tabs.count()):
            panel.tabs.setCurrentIndex(page)
            self.settled_tab()
        instructor.view_as_student()
        view = instructor.view
        assert view is not None
        self.wait_until(lambda: (tab := view.tabs.current) and tab.is_settled)
        view.close()
        write_assignment(master, None, path := self.folder / f"copy{labfile.SUFFIX}")
        require(labfile.load(path).guide.is_copy, path.name)

    def _answer(self) -> None:
        """A practice lab, from the student's id to their hand-in opened again."""
        from gui.panels.worksheet.boxes import NumberBox

        window, answering = self.window, self.window.tabs.answering
        window.document.open(labfile.loads(PRACTICE), None)
        window.id_notice.student.setText("1088123")
        window.id_notice.ok.click()
        answering.turn_to(0)
        sheet, lab = self.settled_tab().worksheet, window.document.lab
        box, typed = sheet.questions[0].box, f"2/{lab.values['A']:.2f}".replace(".", ",")
        assert isinstance(box, NumberBox)
        box.field.insert(typed)
        sheet.pin.menu().aboutToShow.emit()
        sheet.pin.menu().actions()[0].trigger()
        self.wait_until(lambda: answering.is_settled)
        require(answering.is_right(lab.questions[0]), typed)
        path = self.folder / f"José{hand_in_file.SUFFIX}"
        self._carry_out({path: partial(write_hand_in, LabResults(window.document.lab))})
        window.document.open(Lab(), None)
        window.files.open(str(path))
        self.wait_until(lambda: window.document.path == path)
        lab = window.document.lab
        require(lab.answers == {"q1": typed} and lab.pins and lab.student, path.name)
        report = hand_in_file.unpack(path.read_bytes(), hand_in_file.REPORT, 3)
        require(report == SIGNATURES[".pdf"], hand_in_file.REPORT)

    def _mark(self) -> None:
        """Two students in a zip, one right and one wrong, down to the gradebook and the PDFs."""
        from core.export.marks import plan_marks
        from core.lab.variants import students_copy, with_student
        from gui.app.marking.window import open_marking

        master, files = labfile.loads(PRACTICE), {}
        for student, top in (("007", 2), ("008", 3)):
            lab = with_student(students_copy(master), student)
            text = labfile.dumps(lab.with_answer("q1", f"{top}/{lab.values['A']}"))
            name = f"Muñoz {student}_1_assignsubmission_file_/a{hand_in_file.SUFFIX}"
            files[name] = hand_in_file.pack({hand_in_file.LAB: text.encode()})
        (moodle := self.folder / "moodle.zip").write_bytes(hand_in_file.pack(files))
        labfile.save(master, path := self.folder / f"master{labfile.SUFFIX}")
        marking = open_marking(self.window)
        marking.add([moodle])
        marking.set_master(path)
        self.wait_until(lambda: marking.session.book)
        book = marking.session.book
        assert book is not None
        totals = [row.total for row in book.rows]
        require(totals == [1, 0], f"{totals} ≠ [1, 0]")
        self._carry_out(plan_marks(self.folder / "marks", book, Dialect.spreadsheet(","), True))
        marking.close()

    def _lecture(self) -> None:
        from PIL import Image

        from core.export.animation import Playback, write_animation
        from core.export.pictures import write_picture
        from core.studies.runs.timeline import Timeline
        from gui.plots.export_dialog import ExportDialog

        self.window.document.open(Lab(), None)
        self.settled_tab()
        self.window.lecturing.fill()
        self.settled_tab()
        self.window.lecturing.fill()
        canvas = self.settled_tab().canvases[0]
        preview = ExportDialog(
            self.window, self.window.exporter, canvas.kind, canvas.scene, 0, bool
        )
        preview.show()
        self.wait_until(lambda: preview.is_settled)
        require(not preview.picture.pixmap().isNull(), preview.message.text())
        preview.close()
        options = PictureOptions((12, 9), 10, 100, "Año", is_grey=True)
        write = partial(write_picture, canvas.kind, canvas.scene, options=options)
        plan: Plan = {self.folder / f"grey.{name}": write for name in PICTURE_FORMATS}
        playback = Playback(canvas.kind, canvas.scene, Timeline.of(canvas.scene.runs), speed=4)
        gif = self.folder / "playback.gif"
        self._carry_out(plan | {gif: partial(write_animation, playback)})
        with Image.open(gif) as image:
            first = image.convert("RGB")
            image.seek(30)
            require(image.convert("RGB") != first, gif.name)

    def _carry_out(self, plan: Plan) -> None:
        self.window.exporter.write(plan, self.folder)
        self.wait_until(lambda: not self.window.exporter.is_busy)
        for path in plan:
            data = path.read_bytes()
            require(data and data.startswith(SIGNATURES.get(path.suffix, b"")), path.name)

    def _save_and_open(self) -> None:
        path = self.folder / f"Práctica 1{labfile.SUFFIX}"
        self.window.document.open(labfile.load(labfile.builtin_labs()["paper-network"]), None)
        self.window.document.save(path)
        same = labfile.dumps(labfile.load(path)) == labfile.dumps(self.window.document.lab)
        require(same, path.name)

    def _export(self, name: str) -> None:
        book = LabResults(labfile.load(labfile.builtin_labs()[name]))
        for dialect, formats in ((Dialect(), PICTURE_FORMATS), (Dialect.spreadsheet(","), ())):
            folder = self.folder / name / dialect.encoding
            self._carry_out(plan_folder(folder, book, dialect, formats))
            with (folder / SUMMARY).open(encoding=dialect.encoding, newline="") as file:
                first = next(csv.DictReader(file, delimiter=dialect.separator))
            require(int(first["iterations"]) == KNOWN_COUNTS[name][0], SUMMARY)

    def _switch_languages(self) -> None:
        from gui.controls import help_pages

        before, titles = i18n.language(), set()
        for code in (*LANGUAGES, before):
            self.window.set_language(code)
            for index in range(self.window.tabs.count()):
                self.window.tabs.setCurrentIndex(index)
                self.settled_tab()
            for page in help_pages.PAGES:
                help_pages.show(self.window, page).close()
            titles.add(self.window.tabs.tabText(0))
        require(len(titles) == len(LANGUAGES), tr("a translation is missing"))


def _write_spreadsheet(path: Path, rows: Sequence[Sequence[float]]) -> None:
    """The least that counts as an OpenDocument spreadsheet."""
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows
    )
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="data">{body}'
            "</table:table></office:document-content>",
        )


def _has_ink(image: QImage) -> bool:
    return len(set(bytes(image.constBits())[::61])) > 2


def _say(line: str) -> None:
    """The exit status still tells, if the line cannot be printed."""
    with suppress(InputError), printing(sys.stdout):
        print(line)


def main(arguments: Sequence[str]) -> int:
    began = time.perf_counter()
    parser = argparse.ArgumentParser(prog="ladera self-test")
    parser.add_argument("--screenshot", type=Path, metavar="FILE")
    options = parser.parse_args(arguments)
    try:
        protect([], filter(None, [options.screenshot]))
    except InputError as error:
        tell(str(error))
        return 2
    application = create_application()
    passed = failed = 0
    with tempfile.TemporaryDirectory(prefix="ladera-", ignore_cleanup_errors=True) as folder:
        test = SelfTest(Path(folder), options.screenshot)
        sys.excepthook = lambda *error: test.errors.append(
            "".join(traceback.format_exception(*error))
        )
        _say(f"Ladera {VERSION}, {application.platformName()}, {store.processor_level()}")
        for name, check in test.checks():
            try:
                check()
            except Exception as error:
                failed, outcome = failed + 1, f"{tr('FAILED')}: {error}"
            else:
                passed, outcome = passed + 1, tr("ok")
            _say(f"{time.perf_counter() - began:6.2f} s  {name}: {outcome}")
            # Without a first plot, every other check would only wait out its time.
            if not passed:
                break
        test.window.shut_down()
        test.window.close()
    _say(tr("{passed} passed, {failed} failed", passed=passed, failed=failed))
    return 1 if failed else 0
