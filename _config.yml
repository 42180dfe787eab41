title: Learning from wrong labels
author: The irbl-lib contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", ".*/**"]

repository:
  url: https://github.com/OWNER/REPOSITORY  # the one place to set it; the Binder buttons follow
  branch: main

launch_buttons:
  binderhub_url: https://mybinder.org
  notebook_interface: jupyterlab

execute:
  execute_notebooks: force  # `make` executes them with nbmake, and turns this off in its copy
  timeout: 600

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

sphinx:
  recursive_update: true  # or html_theme_options below would erase the launch button
  extra_extensions:
    - sphinx-mathjax-offline
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
  local_extensions:
    api: book/_ext
    computed: book/_ext
    pages: book/_ext
  config:
    nb_execution_raise_on_error: true
    nb_ipywidgets_js: {}  # no widget is shown on the site, so it fetches no script for one
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    myst_heading_anchors: 3
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_inherit_docstrings: false
    napoleon_custom_sections: [[Attributes, params_style]]  # keeps the trailing underscores
    napoleon_use_rtype: false
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [[book.js, {defer: defer}]]
    html_copy_source: false
    copybutton_prompt_text: '>>> |\.\.\.(?: |$)'  # copy an example's code, without its output
    copybutton_prompt_is_regexp: true
    html_theme_options:
      use_download_button: false  # a page alone does not run; book/_ext/pages.py offers the whole
      navbar_persistent: []  # or the theme shows two search boxes and a dead menu button
