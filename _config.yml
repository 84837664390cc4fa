title: regsim
author: The regsim developers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.venv, .github, ".*_cache", _build, benchmarks, regsim_helpers, tests, README.md, CHANGELOG.md, "**.ipynb_checkpoints"]

execute:
  # A cache would serve stale output after the package changes.
  execute_notebooks: force
  timeout: 600

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  recursive_update: true
  extra_extensions: [sphinx-mathjax-offline, sphinx.ext.autodoc, sphinx.ext.napoleon, regsim_helpers.site.extension]
  config:
    add_module_names: false
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: code
    html_css_files: [regsim.css]
    html_js_files: [regsim.js]
    html_static_path: [book/static]
    myst_heading_anchors: 3
    nb_mime_priority_overrides: [[html, application/vnd.vegalite.v5+json, 5]]
    napoleon_attr_annotations: false
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_render_markdown_format: myst
    nb_render_plugin: regsim
    html_theme_options:
      # Without this the theme shows two search bars.
      navbar_persistent: []
