format: jb-book
root: book/index
parts:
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
      - file: book/questions/naive_bayes
  - caption: Both papers
    chapters:
      - file: book/verdicts
      - file: book/teaching
  - caption: "Going further: your own data"
    chapters:
      - file: book/guide
      - file: notebooks/10_own_data
      - file: notebooks/11_auto_biquality
      - file: notebooks/12_own_method
      - file: book/questions/use
  - caption: "Going further: our experiments"
    chapters:
      - file: notebooks/13_when_labels_help
      - file: notebooks/14_why_irbl
      - file: notebooks/15_many_classes
      - file: notebooks/16_real_noise
      - file: notebooks/09b_dependent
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
