format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: book/verdicts
      - file: book/guide
      - file: book/teaching
  - caption: The IRBL paper
    chapters:
      - file: notebooks/01_biquality
      - file: notebooks/02_reweighting
      - file: notebooks/03_table1
      - file: notebooks/04_figure1
      - file: notebooks/05_table2
      - file: notebooks/06_nemenyi
      - file: book/questions/irbl
  - caption: The naive Bayes paper
    chapters:
      - file: notebooks/07_identifiability
      - file: notebooks/07b_estimators
      - file: notebooks/08_artificial_data
      - file: notebooks/09_uci_tables
      - file: notebooks/09b_dependent
      - file: book/questions/naive_bayes
  - caption: Use it
    chapters:
      - file: notebooks/10_own_data
      - file: notebooks/11_auto_biquality
      - file: notebooks/12_own_method
      - file: book/questions/use
  - caption: Beyond the papers
    chapters:
      - file: notebooks/13_when_labels_help
      - file: notebooks/14_why_irbl
      - file: notebooks/15_many_classes
      - file: notebooks/16_real_noise
      - file: notebooks/17_both_papers
      - file: book/field
      - file: book/questions/beyond
  - caption: Reference
    chapters:
      - file: book/running
      - file: notebooks/18_speed
      - file: book/rules
      - file: book/notation
      - file: book/data
      - file: book/api
        sections:
          - file: book/api/audit
          - file: book/api/biquality
          - file: book/api/naive_bayes
          - file: book/api/learners
          - file: book/api/data
          - file: book/api/statistics
          - file: book/api/experiments
      - file: book/contributing
      - file: book/bibliography
      - file: book/build
