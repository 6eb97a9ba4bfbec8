name: course
channels:
  - conda-forge
dependencies:
  - python=3.11
  - matplotlib  # for the charts
  - pandas=2.2
  - pip
  - scikit-learn=1.5
  - pip:
      - tensorflow~=2.16.1
      - tensorboard
      - tqdm[notebook]>=4.60
