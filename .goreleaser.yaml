# make dist builds all of this into dist/. With ONLY_ARCH set it builds for Linux on that architecture alone.
version: 2
project_name: git-omh

builds:
  - &build
    id: amd64
    goos: [linux]
    goarch: [amd64]
    skip: '{{ ne (envOrDefault "ONLY_ARCH" "amd64") "amd64" }}'
    main: ./cmd/git-omh
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/git-omh/git-omh/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: sh -c 'mkdir -p dist/guest_{{ .Arch }} && cp "{{ .Path }}" dist/guest_{{ .Arch }}/git-omh-{{ .Os }}-{{ .Arch }}'
  - <<: *build
    id: arm64
    goarch: [arm64]
    skip: '{{ ne (envOrDefault "ONLY_ARCH" "arm64") "arm64" }}'
  - <<: *build
    id: macos
    goos: [darwin]
    goarch: [amd64, arm64]
    skip: '{{ isEnvSet "ONLY_ARCH" }}'

archives:
  - id: linux
    ids: [amd64, arm64]
    wrap_in_directory: true
    files: [LICENSE, README.md, docs, { src: bin/share, dst: share }]
  # Pods run Linux, so on macOS omh sends its engine one of the builds that lie beside it.
  - id: macos
    ids: [macos]
    wrap_in_directory: true
    files: [LICENSE, README.md, docs, { src: bin/share, dst: share }, { src: "dist/guest_*/git-omh-linux-*", strip_parent: true }]

nfpms:
  - ids: [amd64, arm64]
    formats: [deb]
    maintainer: The git omh maintainers
    license: MIT
    section: vcs
    description: Run a coding agent with your own setup, on its own branch, in a rootless pod
    dependencies: ["git (>= 1:2.39)", "podman (>= 4.3)", uidmap, ca-certificates]
    contents:
      - { src: bin/share/man/man1/git-omh.1, dst: /usr/share/man/man1/git-omh.1 }
      - { src: bin/share/bash-completion/completions/git-omh, dst: /usr/share/bash-completion/completions/git-omh }
      - { src: bin/share/zsh/site-functions/_git-omh, dst: /usr/share/zsh/vendor-completions/_git-omh }
      - { src: bin/share/fish/vendor_conf.d/git-omh.fish, dst: /usr/share/fish/vendor_conf.d/git-omh.fish }
      - { src: LICENSE, dst: /usr/share/doc/git-omh/copyright }
      - { src: README.md, dst: /usr/share/doc/git-omh/README.md }
      - { src: docs, dst: /usr/share/doc/git-omh/docs, type: tree }
