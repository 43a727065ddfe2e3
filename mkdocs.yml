site_name: paddle_ops_jax
theme: readthedocs
nav:
  - index.md
  - porting.md
  - differences.md
  - out-of-range.md
  - gradients.md
  - sparse.md
  - onnx.md
  - sharding.md
  - performance.md
  - architecture.md
  - reference.md
hooks:
  - docs/hooks.py
exclude_docs: |
  hooks.py
  __pycache__/
validation:
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            heading_level: 3
markdown_extensions:
  - tables
  - fenced_code
  - pymdownx.highlight
  - pymdownx.superfences
