translations = i18n.gettext(meson.project_name(), preset: 'glib', args: [
  # Without line numbers, the catalogues change only when the text does.
  '--add-location=file',
  # Else a label such as "1% of the peak" is taken for a printf format.
  '--flag=gtk_label_set_text:2:no-c-format',
])
