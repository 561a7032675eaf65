version: "2"
run:
  build-tags: [remote, latest, cluster, harnesses]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # The direction of imports that docs/architecture.md draws.
    depguard:
      rules:
        one-engine:
          files: ["$all", "!**/internal/pod/engines/*.go", "!**/internal/dev/**", "!$test"]
          deny:
            - pkg: github.com/git-omh/git-omh/podman
              desc: take a pod.Engine, which pod/engines makes once
        guest:
          files: ["$all", "!**/cmd/git-omh/main.go", "!**/internal/pod/guest/**", "!**/internal/dev/**", "!$test"]
          deny:
            - pkg: github.com/git-omh/git-omh/internal/pod/guest
              desc: it runs only inside a pod; shared types go in a leaf package such as pod/wire or pod/policy
        cli:
          files: ["$all", "!**/cmd/**", "!**/internal/dev/**", "!$test"]
          deny:
            - pkg: github.com/git-omh/git-omh/internal/cli
              desc: decisions live outside the command line, which only calls them
        dev:
          files: ["$all", "!**/internal/dev/**", "!**/graphtest/**", "!$test"]
          deny:
            - pkg: github.com/git-omh/git-omh/internal/dev
              desc: it is not part of the binary
        profile:
          files: ["**/compose/*.go", "**/hooks/*.go", "**/base/*.go", "**/adapters/*.go", "**/internal/workspace/settings/*.go", "!$test"]
          deny:
            - pkg: github.com/git-omh/git-omh/internal/launch
              desc: a profile and a plan are plain values, made before any session or pod
            - pkg: github.com/git-omh/git-omh/internal/session
              desc: a profile and a plan are plain values, made before any session or pod
            - pkg: github.com/git-omh/git-omh/internal/pod$
              desc: a profile and a plan are plain values, made before any session or pod
            - pkg: github.com/git-omh/git-omh/internal/pod/client
              desc: a profile and a plan are plain values, made before any session or pod
            - pkg: github.com/git-omh/git-omh/internal/pod/image
              desc: a profile and a plan are plain values, made before any session or pod
            - pkg: github.com/git-omh/git-omh/internal/pod/npm
              desc: a profile and a plan are plain values, made before any session or pod
            - pkg: github.com/git-omh/git-omh/internal/feature/graph$
              desc: it brings in the MCP SDK; use its leaf packages
            - pkg: github.com/git-omh/git-omh/internal/feature/memory$
              desc: it brings in the MCP SDK; use its leaf packages
        no-harness:
          files: ["**/compose/*.go", "**/hooks/*.go", "**/base/*.go", "!$test"]
          deny:
            - pkg: github.com/git-omh/git-omh/adapters
              desc: a profile knows no harness
        session:
          files: ["**/internal/session/*.go", "**/gitops/*.go", "!$test"]
          deny:
            - pkg: github.com/git-omh/git-omh/adapters
              desc: a session knows no harness
            - pkg: github.com/git-omh/git-omh/internal/launch
              desc: a launch uses sessions, and not the other way round
        leaves:
          files: ["**/internal/file/**", "**/internal/notice/**", "**/internal/pod/paths/**", "**/internal/pod/pin/**", "**/internal/pod/policy/**", "**/internal/pod/traffic/**", "**/internal/pod/wire/**", "!$test"]
          deny:
            - pkg: github.com/git-omh/git-omh/adapters
              desc: this package is a leaf
            - pkg: github.com/git-omh/git-omh/compose
              desc: this package is a leaf
            - pkg: github.com/git-omh/git-omh/gitops
              desc: this package is a leaf
            - pkg: github.com/git-omh/git-omh/internal/workspace
              desc: this package is a leaf
            - pkg: github.com/git-omh/git-omh/internal/session
              desc: this package is a leaf
            - pkg: github.com/git-omh/git-omh/internal/feature
              desc: this package is a leaf
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
