"""Controls that Qt keeps out of its tree, in full toolbars and in cells: crowded_qt.py LOG VERSION."""

import importlib
import sys

from report import report

widgets = importlib.import_module(f"PyQt{sys.argv[2]}.QtWidgets")
app = widgets.QApplication([sys.argv[0]])
window = widgets.QMainWindow(windowTitle="Crowded")
window.setCentralWidget(widgets.QWidget())
column = widgets.QVBoxLayout(window.centralWidget())
window.menuBar().addMenu("File").addAction("Quit", window.close)

# The window's own toolbar unfolds in place. Any other opens a menu.
column.addWidget(inner := widgets.QToolBar())
for bar, thing in ((window.addToolBar("Main"), "Project"), (inner, "Record")):
    for verb in ("New", "Open", "Copy", "Print", "Share", "Delete", "Erase"):
        action = bar.addAction(f"{verb} {thing}", lambda name=f"{verb} {thing}": report("tool", name))
        action.setVisible(verb != "Erase")

column.addWidget(fields := widgets.QTreeWidget(accessibleName="Fields"))
fields.setHeaderLabels(["Name", "Type", "Order", "Width"])
for name in ("title", "price"):
    row = widgets.QTreeWidgetItem(fields, [name])
    kind, order, width = widgets.QComboBox(editable=True), widgets.QComboBox(), widgets.QSpinBox()
    kind.addItems(["Integer", "Text"])
    order.addItems(["None", "Rising", "Falling", "Random"])
    order.model().item(3).setEnabled(False)
    kind.currentTextChanged.connect(lambda text, name=name: report("Type", [name, text]))
    order.currentTextChanged.connect(lambda text, name=name: report("Order", [name, text]))
    width.valueChanged.connect(lambda number, name=name: report("Width", [name, number]))
    for place, control in enumerate((kind, order, width), 1):
        fields.setItemWidget(row, place, control)
# A drop-down that shows one branch of a model. Qt counts the rows of the top level instead.
model = widgets.QTreeWidget()
widgets.QTreeWidgetItem(model, ["Tables"]).addChildren(
    [widgets.QTreeWidgetItem([n]) for n in ("notes", "parts", "sales")]
)
column.addWidget(table := widgets.QComboBox())
table.setModel(model.model())
table.setRootModelIndex(model.model().index(0, 0))
table.setCurrentIndex(0)
table.currentTextChanged.connect(lambda text: report("Table", text))
window.resize(440, 300)
window.show()
app.exec()
