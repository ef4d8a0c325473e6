# The conda route: see docs/install.md. The list repeats the dependencies in pyproject.toml.
name: lecture
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - anywidget>=0.9.18
  - contourpy>=1.2.1
  - ipykernel>=6.29.5
  - ipywidgets>=8.1
  - joblib>=1.4
  - jupyterlab>=4.2
  - markdown-it-py>=3.0
  - matplotlib-base>=3.9  # matplotlib without Qt
  - mdit-py-plugins>=0.4.2
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2.2
  - pillow>=10.0
  - psutil>=5.9
  - python-calamine>=0.6.1
  - scikit-learn>=1.5
  - scipy>=1.13
  - seaborn-base>=0.13  # seaborn without statsmodels
  - threadpoolctl>=3.5
  - pip:
      - chardet>=7.8  # conda-forge lacks these two
      - clevercsv>=0.8.5
      - .  # the course itself, from this folder, and math-core, which conda-forge lacks
