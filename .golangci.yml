version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # The import direction of docs/architecture.md.
    depguard:
      rules:
        pipeline:
          files: ["**/pipeline/**", "**/schema/**", "!$test"]
          deny:
            - pkg: github.com/tokenlake/tokenlake/internal/cli
            - pkg: github.com/spf13
        below-reports:
          files: ["**/pipeline/render/**", "**/pipeline/warehouse/**", "**/pipeline/sqlmodel/**", "**/pipeline/ingest/**", "**/pipeline/source/**", "**/pipeline/lake/**", "**/pipeline/prices/**", "**/pipeline/shell/**", "**/pipeline/config/**", "**/pipeline/calendar/**", "**/pipeline/measure/**", "**/pipeline/schedule/**", "**/pipeline/freshness/**", "!$test"]
          deny:
            - pkg: github.com/tokenlake/tokenlake/pipeline/report
        without-duckdb:
          files: ["**/pipeline/render/**", "**/pipeline/sqlmodel/**", "**/pipeline/ingest/**", "**/pipeline/source/**", "**/pipeline/lake/**", "**/pipeline/prices/**", "**/pipeline/shell/**", "**/pipeline/config/**", "**/pipeline/calendar/**", "**/pipeline/measure/**", "**/pipeline/schedule/**", "**/pipeline/freshness/**", "**/ingestcmd/**", "!$test"]
          deny:
            - pkg: github.com/tokenlake/tokenlake/pipeline/warehouse
            - pkg: github.com/duckdb
        adapters:
          files: ["**/pipeline/source/**", "!$test"]
          deny:
            - pkg: github.com/tokenlake/tokenlake/pipeline/ingest
            - pkg: github.com/tokenlake/tokenlake/pipeline/lake
            - pkg: github.com/tokenlake/tokenlake/pipeline/prices
            - pkg: github.com/tokenlake/tokenlake/pipeline/config
        storage:
          files: ["**/pipeline/lake/**", "!$test"]
          deny:
            - pkg: github.com/tokenlake/tokenlake/pipeline/ingest
        schema:
          files: ["**/schema/**", "!$test"]
          deny:
            - pkg: github.com/tokenlake/tokenlake/pipeline
    errcheck:
      # A failed write to a terminal cannot be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    presets: [comments]
    rules:
      # Only readers are closed with defer; every write checks its Close.
      - linters: [errcheck]
        source: 'defer .*\.Close\(\)'
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
