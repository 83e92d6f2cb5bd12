"""A small window from which the files named on the command line can be dragged."""
import signal
import sys
from pathlib import Path

import gi

gi.require_versions({"Gdk": "4.0", "Gtk": "4.0"})
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

uris = "".join(Path(path).resolve().as_uri() + "\r\n" for path in sys.argv[1:])
content = Gdk.ContentProvider.new_for_bytes("text/uri-list", GLib.Bytes.new(uris.encode()))
source = Gtk.DragSource(content=content, actions=Gdk.DragAction.COPY)
source.connect("drag-begin", lambda *_: print("began", flush=True))
source.connect("drag-end", lambda *_: print("ended", flush=True))
window = Gtk.Window(title="Drag source", default_width=120, default_height=80, decorated=False)
window.add_controller(source)
window.present()
signal.alarm(120)
GLib.MainLoop().run()
