"""The form of chapter 8: choose a table and its columns, and cross-validate KNN on it."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

import ipywidgets as widgets
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit
from traitlets import Bunch

from ..._internal.arguments import as_count
from ...datasets import DATASETS
from ...explorers import Explorer
from ...explorers.output import between_cells, show_widget, still_class
from ..columns import Concerns, StrayText, concern, infer_task, with_numbers
from ..cross_validation import LARGEST_K, TRAINING_SAMPLE, validate
from ..messages import OpenQuestion, shown
from ..preparing import TASKS, on_choice, prepare, require, target_concerns
from ..reading import Source, as_list
from .figure import MAX_CLASSES, table_explorer
from .long_list import LongList
from .messages import message_html, refusal_lines
from .sources import read_again, read_source, typed_arguments, upload_button, uploaded_file

Item = TypeVar("Item")
Names = Iterable[Hashable] | Hashable
MAX_K = 500  # every prediction at every K is kept, for the slider
READY = "Choose the target and the features, then press Cross-validate."
EQUAL_ROWS = [
    ("may be copies (inferred)", None),
    ("are copies", True),
    ("are separate cases", False),
]
INDEPENDENT, IN_TIME = object(), object()  # no column has these names
GROUPS = [
    ("found by measuring", None),
    ("rows are independent", INDEPENDENT),
    ("rows follow in time", IN_TIME),
]
REGRESSION_SCORES = ["r2", "neg_mean_absolute_error", "neg_root_mean_squared_error"]
CLASS_SCORES = ["balanced_accuracy", "f1_macro", "roc_auc_ovr", "neg_log_loss"]
TWO_CLASS_SCORES = ["balanced_accuracy", "roc_auc", "average_precision", "precision", "recall"]
TWO_CLASS_SCORES += ["f1", "neg_brier_score", "neg_log_loss"]


def explore_table(
    table: pd.DataFrame | Source = "penguins", target: Hashable = None, features: Names = None
) -> None:
    """Show a form that cross-validates KNN on a bundled, named or uploaded table.

    table: what it starts on: a DataFrame, a bundled data set's name, or a file's path
    target, features: the columns chosen at first. By default, the last usable one, and the rest

    >>> import lecture_utils as lu
    >>> lu.explore_table("diabetes", "progression", ["bmi", "s5"])
    {...Training and cross-validated MSE against K for progression...
    """
    form = TableForm(table, target, features)
    show_widget(form.widget)
    first = form.run()
    if first is None:
        show_widget(form.stage)
    else:
        # Later results take the place of this one's contents. The old box must not outlive it:
        # a box that holds a closed widget stops a reloaded page from loading any.
        form.stage.close()
        form.stage = first.widget
        first.show()
        form.still = still_class(first.frame(k=first.controls["k"].value)[0])


class TableForm:
    """The controls, and the table that they describe. Results appear in `stage`."""

    def __init__(
        self, table: pd.DataFrame | Source, target: Hashable = None, features: Names = None
    ) -> None:
        self.bundled = widgets.Dropdown(options=DATASETS, value=None, description="Pick a table")
        self.path = widgets.Text(
            description="or a path", placeholder="data.csv, then Enter", continuous_update=False
        )
        self.upload = upload_button(
            description="or upload", accept=".csv,.tsv,.txt,.dat,.data,.xlsx,.xlsm,.dta"
        )
        self.options = widgets.Text(
            description="Read with", placeholder="only if a message asks", continuous_update=False
        )
        self.options.layout.width = "604px"
        self.target = widgets.Dropdown(description="Target")
        self.task = widgets.Dropdown(description="Task")
        self.score = widgets.Dropdown(description="Score")
        self.groups = widgets.Dropdown(description="Groups")
        self.copies = widgets.Dropdown(description="Equal rows", options=EQUAL_ROWS, index=0)
        self.folds = widgets.IntText(10, description="Folds")
        self.largest_k = widgets.IntText(LARGEST_K, description="Largest K")
        self.features = LongList(description="Features", rows=12)
        self.features.layout.width = "460px"
        self.button = widgets.Button(description="Cross-validate", button_style="primary")
        self.bar = widgets.IntProgress(description="Working", layout={"visibility": "hidden"})
        self.message, self.stage = widgets.HTML(), widgets.VBox()
        self._menus = [self.target, self.task, self.score, self.groups]
        self._settings = [*self._menus, self.copies, self.folds, self.largest_k]
        rows = [
            [self.bundled, self.path, self.upload],
            [self.options],
            [widgets.VBox(self._settings), self.features],
            [self.button, self.bar],
        ]
        boxes = [widgets.HBox(row, layout={"flex_flow": "row wrap"}) for row in rows]
        self.widget = widgets.VBox([*boxes, self.message])

        self.source: pd.DataFrame | Source | None = table
        self.explorer: Explorer | None = None
        self._chosen: list[Hashable] = []  # in the menus, before the table was read again
        self._unselected: set[Hashable] = set()
        self.still = ""  # the CSS class of the first result's stored picture
        self._load()
        if isinstance(table, str) and table in DATASETS:
            self.bundled.value = table
        if target is not None or features is not None:
            target = self.target.value if target is None else target
            require(self.table, "target", [target])
            self.target.value = target
            self._offer_features()
            if features is not None:
                require(self.table.drop(columns=[target]), "features", chosen := as_list(features))
                self.features.value = tuple(chosen)
            self._suggest_sizes()
        self._listen()

    def _listen(self) -> None:
        for control in (self.bundled, self.path, self.upload):
            control.observe(self._on_source, "value")
        self.options.observe(lambda _: self._attempt(self._load_again), "value")
        self.target.observe(lambda _: self._offer_features(), "value")
        self.task.observe(lambda _: self._offer_scores(), "value")
        for control in (self.features, self.groups):
            control.observe(lambda _: self._suggest_sizes(), "value")
        for control in (*self._settings, self.features):
            control.observe(lambda _: self._say([READY]), "value")
        self.button.on_click(lambda _: self.run())
        sources = (self.bundled, self.path, self.upload, self.options)
        for control in (*sources, *self._settings, self.features, self.button):
            between_cells(control)

    def _on_source(self, change: Bunch) -> None:
        if not change.new:
            return
        self.source = None  # so that clearing the options does not read the old file again
        self.options.value, self.copies.index = "", 0
        if change.owner is self.upload:
            self.source = uploaded_file(change.new)
        else:
            self.source = change.new.strip().strip('"')  # Windows' "Copy as path" adds quotes
        # Cleared, so that choosing the same table or file again counts as a change.
        for control, empty in [(self.bundled, None), (self.path, "")]:
            if control is not change.owner:
                control.value = empty
        self._chosen, self._unselected = [], set()
        self.upload.set_trait("value", type(self.upload.value)())  # read-only in ipywidgets 7
        self._attempt(self._load)

    def _load_again(self) -> None:
        """Read the table with other arguments, and keep the choices that still apply."""
        if self.target.options:  # after a refusal the menus are empty, and the older choices hold
            self._chosen = [menu.value for menu in self._menus]
            self._unselected = set(self.table).difference(self.features.value)
            self._unselected -= {*self._doubtful, self.target.value}
        self._load()
        message = self.message.value
        for menu, value in zip(self._menus, self._chosen):
            if value is not None and value in [offered for _, offered in menu.options]:
                menu.value = value
        self.features.value = [name for name in self.features.value if name not in self._unselected]
        self.message.value = message

    def _load(self) -> None:
        # Emptied first, so that a file which fails cannot leave the last table in its place.
        self.table, self.concerns = pd.DataFrame(), Concerns()
        for menu in (*self._menus, self.features):
            menu.options = []
        self.button.disabled = True
        if self.source is None:
            return
        self._say(["Reading…"])
        self.name, self.table = read_source(self.source, self.options.value)
        self._typed, _, strays = with_numbers(self.table)
        self.concerns = {name: concern(its, name in strays) for name, its in self._typed.items()}
        self._gaps = self._typed.isna().to_numpy()
        self._suggested = {box: box.value for box in (self.folds, self.largest_k)}
        usable = [name for name, why in self.concerns.items() if not why]
        names = [(str(name), name) for name in self.table]
        self.groups.options = [*GROUPS, *names]
        self.groups.index = 0
        self.target.options = names
        self.target.value = "species" if self.name == "penguins" else (usable or [*self.table])[-1]
        self._offer_features()
        self.button.disabled = False
        size = f"{self.name}: {len(self.table):,} rows, {self.table.shape[1]:,} columns."
        doubtful = {name: why for name, why in self.concerns.items() if why}
        self._say([size, *self.table.attrs.get("notes", []), *on_choice(doubtful, [], None), READY])

    def _offer_features(self) -> None:
        if self.target.value is None:
            return
        others = {name: why for name, why in self.concerns.items() if name != self.target.value}
        inferred = infer_task(self._typed[self.target.value])
        others |= target_concerns(self._typed, self.concerns, self.target.value, inferred)
        self._doubtful = {name for name, why in others.items() if why}
        self.features.options = [
            (f"{name} ({why})" if why else str(name), name) for name, why in others.items()
        ]
        self.features.value = tuple(name for name, why in others.items() if not why)
        self.task.options = [(f"{inferred} (inferred)", None), *[(task, task) for task in TASKS]]
        self.task.index = 0
        self._offer_scores()
        self._suggest_sizes()

    def _offer_scores(self) -> None:
        if self.target.value is None:
            return
        target, earlier = self._typed[self.target.value], self.score.value
        if (self.task.value or infer_task(target)) == "regression":
            usual, names = "MSE", REGRESSION_SCORES
        else:
            usual, names = "error rate", TWO_CLASS_SCORES if target.nunique() == 2 else CLASS_SCORES
        self.score.options = [(usual, None), *[(name, name) for name in names]]
        self.score.index = names.index(earlier) + 1 if earlier in names else 0

    def _suggest_sizes(self) -> None:
        """Fit Folds and Largest K to the complete rows, unless they were typed in."""
        if self.target.value is None:
            return
        used = {self.target.value, self.groups.value, *self.features.value}
        complete = ~self._gaps[:, [name in used for name in self.table]].any(axis=1)
        units = rows = int(complete.sum())
        if self.groups.value in self.concerns:
            units = self._typed[self.groups.value][complete].nunique()
        sizes = {
            self.folds: max(2, min(10, units)),
            self.largest_k: max(1, min(LARGEST_K, rows // 2)),
        }
        for box, size in sizes.items():
            if box.value == self._suggested[box]:
                box.value = self._suggested[box] = size

    def run(self) -> Explorer | None:
        """Cross-validate as the controls stand. Return the explorer, or None after a message."""
        self.button.disabled = True
        try:
            return self._attempt(self._cross_validate)
        finally:
            self.button.disabled, self.bar.layout.visibility = False, "hidden"

    def _cross_validate(self) -> Explorer:
        target, groups, scoring = self.target.value, self.groups.value, self.score.value
        features = [name for name in self.features.value if name != groups]
        column = groups if groups in self.concerns else None
        # Any codes were blanked in reading. An empty list says that there are none.
        codes = list[str]() if typed_arguments(self.options.value).get("missing") == [] else None
        task, copies = self.task.value, self.copies.value
        try:
            data = prepare(self.table, target, features, task, column, copies, codes)
        except StrayText:
            read_again(self.table, self.options.value)  # which refuses with lines for "Read with"
            raise
        if data.task == "classification" and len(set(data.y)) > MAX_CLASSES:
            raise ValueError(
                f"{shown(target)} has {len(set(data.y)):,} classes, and the picture holds "
                f"{MAX_CLASSES}. Choose regression or another target, or use lu.cross_validate."
            )
        largest = as_count(self.largest_k.value, "Largest K", 1, MAX_K)
        ks: range | None = range(1, largest + 1)
        if largest == self._suggested[self.largest_k]:  # so it may give way to copies and groups
            ks, largest = None, max(1, min(largest, len(set(data.originals)) // 2))
        self._say(["Working…"])
        folds = TimeSeriesSplit(self.folds.value) if groups is IN_TIME else self.folds.value
        options: dict = {"scoring": scoring, "progress": self._progress, "largest_k": largest}
        result = validate(data, None, ks, folds, groups is None, **options)
        errors, notes = result.errors, result.report("as asked" if task else "inferred")
        notes.append(f"Read from: {self.name}.")
        if errors.within_one_se.iloc[-1]:
            notes.append(
                f"K = {len(errors)} is within one standard error of the best. Raise Largest K."
            )
        if max(len(train) for train, _ in result.splits) > TRAINING_SAMPLE:
            notes.append(f"Training error is measured on {TRAINING_SAMPLE:,} rows in each fold.")
        explorer = table_explorer(result, scoring)
        self._say(notes)
        if self.explorer is not None:
            self.explorer.close()  # an open one keeps its predictions in memory
        self.explorer, self.stage.children = explorer, explorer.widget.children
        return explorer

    def _progress(self, folds: Iterable[Item], total: int) -> Iterator[Item]:
        self.bar.value, self.bar.max, self.bar.layout.visibility = 0, total, "visible"
        for fold in folds:
            yield fold
            self.bar.value += 1

    def _attempt(self, action: Callable[[], Item]) -> Item | None:
        try:
            return action()
        except OpenQuestion as question:
            self._say(refusal_lines(question, about_file=bool(question.call)), role="alert")
        except Exception as error:
            # ipywidgets would send this to a log that students never open.
            self._say([str(error) if isinstance(error, ValueError) else repr(error)], role="alert")
        return None

    def _say(self, lines: list[str], role: str = "status") -> None:
        """Show a message, and take away a picture that no longer matches the controls."""
        # Or a reloaded page would show the first result again, above the present one.
        hide = f"<style>.{self.still} {{display: none}}</style>" if self.still else ""
        self.message.value = message_html(lines, role) + hide
        self.stage.children = ()
