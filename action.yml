name: qtr
description: Judge whether a pull request fixes the issue that it closes.
branding:
  icon: check-circle
  color: green

inputs:
  pull-request:
    description: The pull request, as owner/repo#34. By default, the one that started the workflow.
    default: ${{ github.repository }}#${{ github.event.pull_request.number }}
  bug:
    description: The report, in any form that --bug takes. By default, the issue that the pull request closes.
  repo:
    description: The folder of a checkout with its whole history, to try the patch on. With run, it is the workspace by default.
  run:
    description: The project's test command. It runs in a sandbox, without network or secrets.
  llm:
    description: The provider or address of an LLM that reviews the patch. It is sent the report and the code.
  llm-model:
    description: The LLM's name.
  llm-key:
    description: The LLM's key. A fork's pull request gets no secrets, and is then judged without the review.
  threshold:
    description: The least score that is kept.
  ignore-flags:
    description: Codes of flags that drop nothing, separated by commas.
  fail-on-drop:
    description: Whether the verdict drop fails the job.
    default: "true"
  token:
    description: A token that can read the pull request and its issue.
    default: ${{ github.token }}

outputs:
  verdict:
    description: keep or drop; none if the pull request closes no issue.
    value: ${{ steps.judge.outputs.verdict }}
  score:
    description: The probability that the patch is correct.
    value: ${{ steps.judge.outputs.score }}

# Inputs reach the scripts only as variables, so that no text can become code.
runs:
  using: composite
  steps:
    - name: Check the event
      shell: bash
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
      run: |
        case "${INPUT_RUN:+$GITHUB_EVENT_NAME}" in
          pull_request_target | workflow_run | issue_comment)
            echo "::error title=qtr::The input 'run' would run a stranger's code in a job that $GITHUB_EVENT_NAME trusts with secrets. Use the event pull_request."
            exit 1
            ;;
        esac
        if [[ $INPUT_PULL_REQUEST == *'#' ]]; then
          echo "::error title=qtr::No pull request started this workflow. Name one in the input 'pull-request'."
          exit 1
        fi

    # Go fetches the toolchain that qtr needs by itself, which leaves the job's own Go as it is.
    - name: Build qtr
      shell: bash
      run: |
        GOTOOLCHAIN=auto GOWORK=off CGO_ENABLED=1 go -C "$GITHUB_ACTION_PATH" build -trimpath -o "$RUNNER_TEMP/qtr" ./cmd/qtr

    - name: Set up the sandbox
      shell: bash
      env:
        INPUT_RUN: ${{ inputs.run }}
      run: |
        works() { bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev true; }
        if [ -z "$INPUT_RUN" ] || works 2>/dev/null; then
          exit 0
        fi
        if ! command -v bwrap >/dev/null; then
          sudo apt-get update -qq
          sudo apt-get install -qq -y bubblewrap
        fi
        if ! works 2>/dev/null; then
          # Ubuntu 24.04 lets only programs with an AppArmor profile make user namespaces.
          printf 'abi <abi/4.0>,\nprofile qtr-bwrap %s flags=(unconfined) {\n  userns,\n}\n' "$(command -v bwrap)" |
            sudo apparmor_parser --replace || true
        fi
        if ! works; then
          echo "::error title=qtr::This runner cannot make a sandbox, and the tests are never run without one."
          exit 1
        fi

    - name: Judge the pull request
      id: judge
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        INPUT_BUG: ${{ inputs.bug }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_LLM: ${{ inputs.llm }}
        INPUT_LLM_MODEL: ${{ inputs.llm-model }}
        QTR_LLM_KEY: ${{ inputs.llm-key }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_IGNORE_FLAGS: ${{ inputs.ignore-flags }}
        FROM_FORK: ${{ github.event.pull_request.head.repo.fork }}
      run: |
        flags=(--format=github --refresh)
        add() { [ -z "$2" ] || flags+=("$1=$2"); }
        add --pr "$INPUT_PULL_REQUEST"
        add --bug "$INPUT_BUG"
        add --repo "${INPUT_REPO:-${INPUT_RUN:+$GITHUB_WORKSPACE}}"
        add --run "$INPUT_RUN"
        add --threshold "$INPUT_THRESHOLD"
        add --ignore-flag "$INPUT_IGNORE_FLAGS"
        if [ -n "$QTR_LLM_KEY" ] || [ "$FROM_FORK" != true ]; then
          add --llm "$INPUT_LLM"
          add --llm-model "$INPUT_LLM_MODEL"
        fi
        # Warnings quote strangers' text, which must not be read as workflow commands.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        status=0
        { marks=$("$RUNNER_TEMP/qtr" score "${flags[@]}"); } 2>&1 || status=$?
        echo "::$resume::"
        echo "$marks"
        exit "$status"

    - name: Set the status
      shell: bash
      env:
        VERDICT: ${{ steps.judge.outputs.verdict }}
        INPUT_FAIL_ON_DROP: ${{ inputs.fail-on-drop }}
      run: |
        if [ "$VERDICT" = drop ] && [ "$INPUT_FAIL_ON_DROP" != false ]; then
          echo "::error title=qtr::The verdict is drop. The job's summary says why."
          exit 1
        fi
