# git. Its exit codes say little, so these go by the message.

- id: git.login_failed
  patterns:
    - 'authentication failed for [''"\[h]'
    - 'could not read (Username|Password)'
    - 'invalid username or (password|token)'
    - 'HTTP Basic: Access denied'
    - 'password authentication (was removed|is not supported)'
  meaning: The remote did not accept git's credentials, or git has none.
  category: auth
  match: ['fatal: could not read Username for ''https://git.example.com'': terminal prompts disabled']
  no_match: ['could not read the file']

- id: git.push_refused
  patterns:
    - 'hook declined'
    - 'protected branch'
    - '\bGH0(06|07|13)\b'
    - 'permission to \S+ denied'
    - 'not allowed to (force )?push'
    - 'refusing to allow'
    - 'write access to repository not granted'
    - 'repository rule violations'
  rank: strong
  meaning: The remote's rules or permissions do not allow this push.
  category: permission
  match: ['! [remote rejected] main -> main (protected branch hook declined)']
  no_match: ['! [rejected] main -> main (non-fast-forward)']

- id: git.behind_remote
  patterns:
    - 'non-fast-forward'
    - '\((fetch first|stale info)\)'
    - 'updates were rejected'
    - 'divergent branches'
    - 'not possible to fast-forward'
  meaning: The remote has commits that the local branch lacks.
  category: conflict
  rejected: true
  correctable: true
  remedy: Fetch, rebase or merge the remote's commits, and push again.
  user_message: That was changed by someone else while I was working on it.
  match: ['! [rejected] main -> main (non-fast-forward)']
  no_match: ['Fast-forward']

- id: git.merge_conflict
  patterns:
    - 'merge conflict'
    - 'automatic merge failed'
    - 'unmerged (files|paths)'
    - '(?-i)CONFLICT \('
    - 'patch does not apply'
    - 'unrelated histories'
    - 'not concluded your merge'
  meaning: The changes conflict and need resolving.
  category: conflict
  correctable: true
  remedy: Resolve the conflicts and continue, or abort the merge or rebase.
  match: ['CONFLICT (content): Merge conflict in app.go']
  no_match: ['Merge made by the ''ort'' strategy.']

- id: git.dirty_tree
  patterns: ['would be overwritten by', 'you have (unstaged|uncommitted) changes']
  meaning: Local changes are in the way.
  category: conflict
  rejected: true
  correctable: true
  remedy: Commit or stash the local changes first.
  match: ['error: Your local changes to the following files would be overwritten by merge:']
  no_match: ['no local changes to save']

- id: git.locked
  patterns:
    - 'another git process'
    - 'index\.lock'
    - 'cannot lock ref[^\n]{0,160}but expected'
    - 'could not lock config file[^\n]{0,160}file exists'
  unless: ['permission denied', 'read-only file system', 'no such file']
  meaning: Another git process holds the repository's lock.
  category: conflict
  action: RETRY
  rejected: true
  match: ['Another git process seems to be running in this repository']
  no_match: ['fatal: Unable to create ''.git/index.lock'': Permission denied']

- id: git.transfer_failed
  patterns:
    - 'remote end hung up'
    - 'early EOF'
    - 'unexpected disconnect'
    - 'RPC failed; curl'
    - '(kex|ssh)_exchange_identification'
    - 'fatal error in commit_refs'
  unless: ['HTTP 4\d\d']
  priority: -55
  meaning: The transfer to or from the remote broke off.
  category: network
  match: ['fatal: early EOF', 'fetch-pack: unexpected disconnect while reading sideband packet']
  no_match: ["error: RPC failed; HTTP 413 curl 22\nfatal: the remote end hung up unexpectedly"]

- id: git.no_such_repository
  patterns: ['repository (\S+ )?not found', 'not a git repository', 'not appear to be a git repository']
  meaning: The repository does not exist, or is hidden from this caller.
  category: not_found
  match: ['fatal: not a git repository (or any of the parent directories): .git']
  no_match: ['Initialized empty Git repository']

- id: git.no_such_ref
  patterns:
    - 'did not match any file'
    - 'unknown revision'
    - 'couldn''t find remote ref'
    - 'src refspec \S+ does not match'
    - 'not a valid object name'
    - 'fatal: (bad revision|invalid reference)'
    - 'not something we can merge'
  meaning: The branch, commit or path does not exist.
  category: not_found
  remedy: Fetch, list the branches or files, and use one that exists.
  match: ['error: pathspec ''featrue'' did not match any file(s) known to git']
  no_match: ['2 files matched']

- id: git.corrupt
  patterns: ['loose object [^\n]{0,200}is corrupt', 'object file \S+ is empty', 'index file corrupt']
  meaning: The repository is corrupt.
  category: server
  action: ESCALATE
  severity: high
  runbook: data_corruption
  user_message: A service I rely on is unavailable right now.
  match: ['fatal: index file corrupt']
  no_match: ['index file written']

- id: git.unsafe_directory
  patterns: ['detected dubious ownership']
  meaning: git will not use a repository that belongs to another user.
  category: permission
  match: ['fatal: detected dubious ownership in repository at ''/work''']
  no_match: ['ownership changed']

- id: git.{code}.nothing_to_commit
  protocol: exit
  codes: ['1']
  patterns: ['nothing to commit, working (tree|directory) clean']
  rank: strong
  meaning: There was nothing to commit.
  category: benign
  match: ['{"exit_code": 1, "stdout": "On branch main\nnothing to commit, working tree clean"}']
  no_match: ['no changes added to commit']
