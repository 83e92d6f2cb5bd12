ui_resources = gnome.compile_resources('ui-resources', 'ui.gresource.xml',
  source_dir: ['.', '../data/icons'], c_name: 'tm_ui')
