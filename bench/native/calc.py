"""calc.py FOLDER   LibreOffice Calc with a sheet of 2,000 rows, and its profile in FOLDER.

Each line on stdin is answered, through LibreOffice's own API, with the document's state as JSON.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import uno
from com.sun.star.connection import NoConnectException

folder = Path(sys.argv[1])
sheet = folder / "stock.csv"
sheet.write_text("".join(f"Item {n},Shelf {n % 17},{n * 3}\n" for n in range(2000)))
settings = folder / "user" / "registrymodifications.xcu"
settings.parent.mkdir()
NO_WELCOME = [("Office.Common/Misc", "ShowTipOfTheDay", "false"), ("Setup/Product", "ooSetupLastVersion", "99.0")]
ITEM = '<item oor:path="/org.openoffice.{}"><prop oor:name="{}"><value>{}</value></prop></item>'
items = "".join(ITEM.format(*setting) for setting in NO_WELCOME)
settings.write_text(f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>')

pipe = f"pipe,name=bench{os.getpid()};urp;"
options = ["--norestore", "--nologo", f"-env:UserInstallation={folder.as_uri()}", f"--accept={pipe}"]
subprocess.Popen(
    ["soffice", *options, "--infilter=CSV:44,34,76", sheet],
    env={**os.environ, "SAL_USE_VCLPLUGIN": "gtk3", "TMPDIR": str(folder)},
    stdin=subprocess.DEVNULL,
    stdout=subprocess.DEVNULL,
)


def open_document():
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    while True:
        try:
            office = resolver.resolve(f"uno:{pipe}StarOffice.ServiceManager")
            for document in office.createInstance("com.sun.star.frame.Desktop").Components:
                return document
        except NoConnectException:
            pass
        time.sleep(0.1)


document = open_document()
document.CurrentController.select(document.Sheets[0].getCellRangeByName("E1"))
# E1 stays the current cell. While it is also selected, Enter would not leave it.
document.CurrentController.select(document.createInstance("com.sun.star.sheet.SheetCellRanges"))
for _ in sys.stdin:
    notes = [text for (text,) in document.Sheets[0].getCellRangeByName("E1:E20").DataArray if text]
    print(json.dumps({"notes": notes, "headers": document.CurrentController.HasColumnRowHeaders}), flush=True)
