# Exit codes, and what shells and interpreters print.

# These say only that the command failed: anything in its output decides first.
- id: exit
  protocol: exit
  rank: wrapper
  category: invalid_request
  rejected: false
  remedy: Read the command's output, then change the command or what it works on.
  user_message: A command I ran did not succeed.
  codes:
    '*': The command failed.
    '1': The command reported an error.
    '2': The command was used wrongly, or hit an error.
    '128': The command stopped on a fatal error.
    '255': The command failed, or a remote command could not be run.

- id: exit
  protocol: exit
  rank: wrapper
  category: benign
  codes:
    '0': The command succeeded.

# A command that succeeded may well say "no matches" or "was deleted".
- id: exit.{code}.quiet
  protocol: exit
  priority: -250
  unless: ['error|fatal|fail|exception|traceback']
  category: benign
  codes:
    '0': The command succeeded, and reported no failure.

# From the shell, timeout and sysexits.h. None is `rejected`: earlier lines of a script have run.
- id: exit
  protocol: exit
  category: timeout
  codes:
    '124': The command ran past its time limit and was stopped.

- id: exit
  protocol: exit
  category: overloaded
  user_message: A command I ran did not succeed.
  codes:
    '75': The command failed for a reason that it says is temporary.

- id: exit
  protocol: exit
  category: permission
  rejected: false
  user_message: A command I ran did not succeed.
  codes:
    '126': The command was found but cannot be run.

- id: exit
  protocol: exit
  category: not_found
  rejected: false
  remedy: Use a program that is installed, and check its spelling.
  user_message: A command I ran did not succeed.
  codes:
    '127': The command was not found.
    '9009': Windows did not find the command.

# 128 plus the number of a signal.
- id: exit
  protocol: exit
  category: server
  action: FALLBACK
  severity: medium
  user_message: A command I ran did not succeed.
  codes:
    '132': The program crashed on an instruction that this processor lacks.
    '134': The program aborted itself.
    '135': The program crashed on a bad memory access.
    '136': The program crashed on an arithmetic fault.
    '137': The command was killed, usually for using too much memory.
    '139': The program crashed with a segmentation fault.

# Only an interrupt is taken for the caller's wish: other signals may cut off wanted work.
- id: exit
  protocol: exit
  category: cancelled
  codes:
    '130': The command was interrupted by its caller.

- id: exit
  protocol: exit
  category: cancelled
  action: FALLBACK
  user_message: A command I ran did not succeed.
  codes:
    '129': The command's terminal or session closed.
    '143': The command was told to stop before it finished.

- id: exit
  protocol: exit
  category: benign
  codes:
    '141': The command stopped because the next one in the pipe had read enough.

# Programs for which exit code 1 is an answer.
- id: grep.exit
  protocol: exit
  program: grep
  category: benign
  codes:
    '1': Nothing matched.

- id: egrep.exit
  protocol: exit
  program: egrep
  category: benign
  codes:
    '1': Nothing matched.

- id: rg.exit
  protocol: exit
  program: rg
  category: benign
  codes:
    '1': Nothing matched.

- id: pgrep.exit
  protocol: exit
  program: pgrep
  category: benign
  codes:
    '1': No process matched.

- id: diff.exit
  protocol: exit
  program: diff
  category: benign
  codes:
    '1': The inputs differ.

- id: cmp.exit
  protocol: exit
  program: cmp
  category: benign
  codes:
    '1': The files differ.

- id: test.exit
  protocol: exit
  program: test
  category: benign
  codes:
    '1': The condition is false.

- id: shell.command_not_found
  patterns:
    - 'command not found'
    - '(?m)\bsh: (\d+: )?\S+: not found$'
    - 'not recognized as (an internal|the name of a cmdlet)'
    - 'executable file not found'
    - 'spawn \S+ ENOENT'
  meaning: The command was not found.
  category: not_found
  rejected: false
  remedy: Use a program that is installed, and check its spelling.
  user_message: A command I ran did not succeed.
  match: ['bash: jqq: command not found', 'exec: "helm": executable file not found in $PATH']
  no_match: ['the command found 3 files']

- id: shell.bad_usage
  patterns:
    - 'syntax error near unexpected'
    - 'EOF while looking for matching'
    - 'syntax error: (unexpected|unterminated)'
    - 'unbound variable'
    - 'bad substitution'
    - '(unrecognized|invalid|illegal|unknown) option:? [''"`‘-]'
    - 'unrecognized arguments'
    - 'unknown (shorthand )?flag'
    - 'flag provided but not defined'
    - 'missing (file )?operand'
    - 'arguments are required'
    - 'argument list too long'
    - 'exec format error'
    - 'bad interpreter'
    - 'error: argument -|try \S+ --help\W? for more'
  priority: -45
  meaning: The command line is not valid.
  category: invalid_request
  rejected: false
  remedy: Correct the command's syntax and options; its --help lists them.
  user_message: A command I ran did not succeed.
  match: ['ls: unrecognized option ''--colour-me''', 'bash: syntax error near unexpected token `fi''']
  no_match: ['all options are valid']

- id: shell.missing_module
  patterns:
    - 'no module named'
    - 'cannot find (module|package)'
    - 'ERR_MODULE_NOT_FOUND'
    - 'ClassNotFoundException'
    - 'NoClassDefFoundError'
    - 'error while loading shared libraries'
    - 'no matching distribution'
    - 'unable to locate package'
  priority: -45
  meaning: The program needs a module or library that is not installed.
  category: not_found
  rejected: false
  remedy: Install the package, or correct the import.
  user_message: A command I ran did not succeed.
  match: ['ModuleNotFoundError: No module named ''pandas''']
  no_match: ['module loaded']

- id: shell.crashed
  patterns: ['segmentation (fault|violation)', 'core dumped', '\bSIG(SEGV|ABRT|BUS|ILL)\b', 'illegal instruction']
  priority: -45
  meaning: The program crashed.
  category: server
  action: FALLBACK
  severity: medium
  user_message: A command I ran did not succeed.
  match: ['Segmentation fault (core dumped)']
  no_match: ['customer segmentation finished']

- id: shell.package_lock
  patterns: ['could not get lock', 'dpkg frontend lock', 'acquiring the state lock']
  unless: ['denied|not authorized|NotFound']
  meaning: Another process holds the lock of the package manager or of Terraform's state.
  category: conflict
  action: RETRY
  rejected: true
  base_delay_ms: 10000
  match: ['E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 812 (apt)',
          'Error acquiring the state lock: ConditionalCheckFailedException']
  no_match: ['lock released']

- id: ssh.login_failed
  patterns:
    - 'permission denied \((publickey|password|gssapi|keyboard)'
    - 'too many authentication failures'
    - 'ssh: unable to authenticate'
    - 'authentication methods failed'
  meaning: The SSH server did not accept the caller's key or password.
  category: auth
  match: ['Permission denied (publickey).']
  no_match: ['cat: secrets: Permission denied']

- id: ssh.host_key
  patterns: ['host key verification failed', 'remote host identification has changed']
  rank: strong
  meaning: The SSH server's key is unknown or has changed.
  category: network
  action: FALLBACK
  severity: medium
  rejected: true
  user_message: I could not make a secure connection to a service I rely on.
  match: ['Host key verification failed.']
  no_match: ['host key added']

# Compilers and test runners quote the code, whose words must not be taken for the error's.
- id: build.failed
  priority: -13
  patterns:
    - '\berror( (TS|CS)\d{4}|\[E\d{4}\]):|:\d+:\d+: (undefined: |(fatal )?error: )|cannot find symbol|undefined reference to'
    - '\b\d+ failed, \d+ passed|\bTests: +\d+ failed|--- FAIL: |test result: FAILED|\bFAILED \((failures|errors)=|short test summary info'
  meaning: The code does not compile, or its tests fail.
  category: invalid_request
  rejected: false
  remedy: Read the first failure in the output, and correct the code.
  user_message: A command I ran did not succeed.
  match: ['{"exit_code": 1, "stdout": "--- FAIL: TestLimits: got rate limit exceeded, want nil"}']
  no_match: ['Tests: 12 passed']

- id: shell.needs_terminal
  priority: -45
  patterns: ['\bnot a (tty|terminal)\b|inappropriate ioctl|EOF when reading a line|no tty present']
  unless: ['warning: \w+ is not', 'will not be allocated']
  meaning: The command wants a terminal, and has none.
  category: invalid_request
  rejected: false
  remedy: Use the command's option for running without prompts.
  user_message: A command I ran did not succeed.
  match: ['stdin is not a terminal']
  no_match: ['not a terminated string']

# What is left of a failed command when its exit code was not passed on.
- id: shell.failed
  priority: -302
  patterns: ['(?m)^\s*(\w+: )?(fatal|jq|sed|awk|tar|gzip|unzip|cp|mv|rm|mkdir|chmod|ln|find|xargs|make(\[\d+\])?|bash|zsh): \S', 'author identity unknown']
  unless: ['(?m)^exit_?code: 0$', 'warning']
  meaning: The command reported an error.
  category: invalid_request
  rejected: false
  remedy: Read the command's output, then change the command or what it works on.
  user_message: A command I ran did not succeed.
  match: ['tar: the archive ends in the middle of a file']
  no_match: ['the avatar: none']
