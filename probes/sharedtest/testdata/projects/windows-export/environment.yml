name: lab
channels:
  - defaults
dependencies:
  - cudatoolkit=11.8.0=hd77b12b_0
  - mkl=2023.1.0=h6b88ed4_46358
  - numpy=1.24.3=py310h055cbcc_1
  - pip=23.1.2=py310haa95532_0
  - python=3.10.11=h966fe2a_3
  - pytorch=2.0.1=py3.10_cuda11.8_cudnn8_0
  - vc=14.2=h21ff451_1
  - pip:
      - pywin32==306
      - seaborn==0.12.2
      - tqdm==4.65.0
prefix: C:\Users\user\anaconda3\envs\lab
