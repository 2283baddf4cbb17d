name: Bug report
description: Something did not work, or a verdict was wrong
labels: [bug]
body:
  - type: textarea
    id: what
    attributes:
      label: What happened
      description: The app, the call, the result that came back, and what the app really did.
    validations:
      required: true
  - type: input
    id: client
    attributes:
      label: Client
      description: The editor or agent, with its version.
      placeholder: VS Code 1.139 with Copilot
    validations:
      required: true
  - type: textarea
    id: report
    attributes:
      label: The self-test's report
      description: >-
        Choose the self-test under "Deskhand:" in the editor's palette, or with the npm package run
        `deskhand selftest --report report.md`, and paste the report here. It names your versions and shows how your
        system behaves. Please read it before you post it. If the self-test does not start, paste its message instead.
    validations:
      required: true
