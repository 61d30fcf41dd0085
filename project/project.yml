title: "Tagging seminar announcements"
description: >-
  Trains one pipeline on the CMU seminar announcements: a tagger for the speaker, the location
  and the start and end times, another for the date and the title, and a categorizer for the
  bulletin board. With it, turns an inbox into a calendar.

vars:
  # A folder or .tar.gz of announcements. If this is empty, the scripts take the environment
  # variable LINCLASS_CORPUS, then the downloaded asset, then the bundled sample.
  corpus: ""
  # The name or folder of a pipeline with word vectors; else LINCLASS_VECTORS, else none.
  vectors: ""
  # An mbox, or a folder of .eml, .html, .md or .txt files; else LINCLASS_MAIL, else the bundled inbox.
  mail: ""
  url: "https://people.cs.umass.edu/~mccallum/data/sa-tagged.tar.gz"

directories: ["assets", "corpus", "metrics", "packages", "report", "training"]

assets:
  - dest: "assets/sa-tagged.tar.gz"
    url: "${vars.url}"
    description: "The CMU seminar announcements, labelled by Dayne Freitag"

workflows:
  all: [convert, train, evaluate, visualize]
  model: [convert, train]

commands:
  - name: check-download
    help: "Check what `spacy project assets` fetched, since it reports success either way"
    script:
      - "python -m scripts.check_download"

  - name: convert
    help: "Split the announcements into train (folds 2 to 4), dev (fold 1) and test (fold 0)"
    script:
      - 'python -m scripts.convert corpus --corpus "${vars.corpus}"'
      - 'python -m scripts.configure configs/seminars.cfg corpus/config.cfg --vectors "${vars.vectors}"'
    # The corpus can be anywhere, so this always runs. Later steps rerun if its outputs change.
    no_skip: true
    outputs:
      - corpus/train.spacy
      - corpus/dev.spacy
      - corpus/test.spacy
      - corpus/other-styles.spacy
      - corpus/source.json
      - corpus/config.cfg

  - name: train
    help: "Train the taggers and the categorizer"
    script:
      - >-
        python -m spacy train corpus/config.cfg --output training --code scripts/word_classes.py
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy
    deps: [corpus/config.cfg, configs/word_classes.txt, corpus/train.spacy, corpus/dev.spacy]
    outputs: [training/model-best]

  - name: evaluate
    help: "Score the pipeline on the test fold and, apart from that, on model-written text in other styles"
    script:
      - "python -m spacy evaluate training/model-best corpus/test.spacy --output metrics/test.json"
      - "python -m scripts.other_styles training/model-best corpus/other-styles.spacy metrics/other-styles.json"
      - "python -m events.score training/model-best metrics/untidy.json"
    deps: [training/model-best, corpus/test.spacy, corpus/other-styles.spacy]
    outputs: [metrics/test.json, metrics/other-styles.json, metrics/untidy.json]

  - name: visualize
    help: "Show the tagged test announcements in one HTML page"
    script:
      - "python -m scripts.visualize training/model-best corpus report/index.html"
    no_skip: true
    deps: [training/model-best, corpus/test.spacy, corpus/source.json]
    outputs: [report/index.html]

  - name: check-mail
    help: "Stop before any training if the mail is not there"
    script:
      - 'python -m events training/model-best calendar --check --mail "${vars.mail}"'

  - name: calendar
    help: "Turn an inbox into events.ics, events.jsonl and a page to check them on"
    script:
      - 'python -m events training/model-best calendar --mail "${vars.mail}"'
    no_skip: true
    deps: [training/model-best]
    outputs: [calendar/events.ics, calendar/events.jsonl, calendar/index.html]

  - name: package
    help: "Build a wheel of the trained pipeline"
    script:
      - >-
        python -m spacy package training/model-best packages
        --name seminars --version 0.1.0 --build wheel --force
    deps: [training/model-best]
    outputs: [packages/en_seminars-0.1.0/dist]

  - name: cross-validate
    help: "Five-fold scores of every learner"
    script:
      - 'python -m scripts.cross_validate metrics/cross-validation.json --corpus "${vars.corpus}"'

  - name: benchmark-textcat
    help: "The categorizer beside scikit-learn and fastText, on the sets in LINCLASS_DATA"
    script:
      - "python -m benchmarks.benchmark_textcat metrics/textcat.json"

  - name: benchmark-ner
    help: "Every model of the tagger beside CRFsuite and a decision tree, on the sets in LINCLASS_DATA"
    script:
      - "python -m benchmarks.benchmark_ner metrics/ner.json"

  - name: benchmark-vectors
    help: "What the word vectors of LINCLASS_VECTORS add, on the sets in LINCLASS_DATA"
    script:
      - "python -m benchmarks.benchmark_vectors metrics/vectors.json"

  - name: benchmark-review
    help: "How well a review finds spoiled labels and picks texts to label, on the sets in LINCLASS_DATA"
    script:
      - "python -m benchmarks.benchmark_review metrics/review.json"

  - name: benchmark-teach
    help: "Our model as a teacher's student, from few labels or none, on the sets in LINCLASS_DATA"
    script:
      - "python -m benchmarks.benchmark_teach metrics/teach.json"

  - name: benchmark-speed
    help: "Our speed as a ratio to spaCy's, CRFsuite's, scikit-learn's and fastText's"
    script:
      - "python -m benchmarks.benchmark_speed metrics/speed.json"

  - name: benchmark-scale
    help: "How time and memory grow, what a second core gives, and what compaction saves"
    script:
      - "python -m benchmarks.benchmark_scale metrics/scale.json"
