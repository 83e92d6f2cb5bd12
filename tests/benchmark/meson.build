probe = shared_module('probe', 'probe.c', dependencies: toolkit, build_by_default: false)
empty_window = executable('empty-window', 'empty-window.c', dependencies: toolkit, build_by_default: false)

benchmark('window', find_program('window.py'), args: meson.project_build_root(),
  depends: [app, probe, empty_window], timeout: 0, verbose: true)

benchmark('command-line', find_program('cli.py'), args: cli, timeout: 0, verbose: true)
