version: "2"
run:
  build-tags: [servers]
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nolintlint, rowserrcheck, sqlclosecheck, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [behaviour]
    staticcheck:
      dot-import-whitelist: [github.com/storey/storey/test/harness]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
