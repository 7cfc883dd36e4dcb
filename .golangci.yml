version: "2"

run:
  timeout: 10m
  build-tags: [programs]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - misspell
    - nilerr
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    misspell:
      # The API's category is spelt this way.
      ignore-rules: [cancelled, cancelling]
    depguard:
      rules:
        echo-stays-in-api:
          files: ["!**/api/**", "!**/bench/**"]
          deny:
            - pkg: github.com/labstack/echo
              desc: only api knows Echo
        openai-stays-in-model:
          files: ["!**/internal/model/**", "!$test"]
          deny:
            - pkg: github.com/openai/openai-go
              desc: only internal/model knows the OpenAI SDK
        imports-point-down:
          files:
            - "**/sanitize/**"
            - "**/registry/**"
            - "**/escalation/**"
            - "**/breaker/**"
            - "**/loop/**"
            - "**/runbooks/**"
            - "!$test"
          deny:
            - pkg: github.com/recourse-svc/recourse/api
              desc: imports point from api down
            - pkg: github.com/recourse-svc/recourse/interpret
              desc: imports point from interpret down
            - pkg: github.com/recourse-svc/recourse/audit
              desc: imports point from audit down
  exclusions:
    # Unchecked Close and Fprint: nothing useful can be done when they fail.
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
