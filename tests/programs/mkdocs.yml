site_name: Widget
nav: [index.md, guide.md, usage.md]
theme:
  name: material
  font: false
  features: [navigation.footer, content.tabs.link, content.code.copy]
markdown_extensions:
  - admonition
  - pymdownx.details
  - pymdownx.superfences
  - pymdownx.highlight
  - pymdownx.tabbed: { alternate_style: true }
  - toc: { permalink: true }
