# Operating-system errors, by name and as strerror words them.

- id: errno
  protocol: errno
  category: network
  codes:
    ECONNREFUSED: Nothing is listening at that address.
    EHOSTUNREACH: There is no route to the host.
    EHOSTDOWN: The host is down.
    ENETUNREACH: There is no route to the host's network.
    ENETDOWN: The caller's network is down.
    EADDRNOTAVAIL: The caller has no free local address or port.
    EAI_AGAIN: The DNS lookup failed for the moment.

- id: errno
  protocol: errno
  category: network
  codes:
    ECONNRESET: The other end reset the connection.
    ECONNABORTED: The connection was cut off at the caller's end, often by a time limit.
    ENETRESET: The network dropped the connection.
    EPIPE: The other end closed the connection while data was being sent.
    ENOTCONN: The socket is no longer connected.

- id: errno
  protocol: errno
  category: timeout
  codes:
    ETIMEDOUT: The other end did not answer in time.

- id: errno
  protocol: errno
  category: network
  action: FALLBACK
  severity: medium
  codes:
    ENOTFOUND: The host name does not resolve.
    EAI_NONAME: The resolver knows no such host or service.
    EAI_FAIL: The DNS server refused the lookup.
    EPROTO: The two ends do not speak the same protocol, usually over TLS.

- id: errno
  protocol: errno
  category: overloaded
  codes:
    EAGAIN: A resource is unavailable for the moment.
    EBUSY: The file or device is in use.
    ETXTBSY: The program's file is still being written.
    EMFILE: The process has too many files or sockets open.
    ENFILE: The system has too many files open.
    ENOBUFS: The system is out of network buffers.

- id: errno
  protocol: errno
  category: server
  codes:
    EINTR: A signal interrupted the call.
    ESTALE: A network file system's handle went stale.

- id: errno
  protocol: errno
  category: server
  action: ESCALATE
  severity: high
  runbook: disk_full
  user_message: A service I rely on is unavailable right now.
  codes:
    ENOSPC: The disk is full.
    EDQUOT: The disk quota is used up.

- id: errno
  protocol: errno
  category: server
  action: ESCALATE
  severity: high
  runbook: data_corruption
  user_message: A service I rely on is unavailable right now.
  codes:
    EIO: The storage device failed to read or write.

- id: errno
  protocol: errno
  category: server
  action: FALLBACK
  severity: medium
  codes:
    ENOMEM: The system is out of memory.
    EBADF: The program used a file that is not open.

- id: errno
  protocol: errno
  category: permission
  codes:
    EACCES: The caller may not access this file or port.
    EPERM: The caller lacks the privilege for this operation.
    EROFS: The file system is read-only.

- id: errno
  protocol: errno
  category: not_found
  remedy: List the directory and use a path that exists.
  codes:
    ENOENT: The file or directory does not exist.
    ENOTDIR: Part of the path is not a directory.

- id: errno
  protocol: errno
  category: not_found
  correctable: false
  codes:
    ESRCH: The process does not exist.
    ENODEV: The device does not exist.

- id: errno
  protocol: errno
  category: conflict
  rejected: true
  user_message: That already exists, so I did not create it again.
  codes:
    EEXIST: The file already exists.

- id: errno
  protocol: errno
  category: conflict
  rejected: true
  codes:
    ENOTEMPTY: The directory is not empty.
    EADDRINUSE: Another process already has that port.

- id: errno
  protocol: errno
  category: invalid_request
  remedy: Correct the path or arguments.
  codes:
    EINVAL: The system rejected an argument.
    EISDIR: The path is a directory, where a file is needed.
    ENAMETOOLONG: The file name is too long.
    ELOOP: The path has a loop of symbolic links.
    EXDEV: The two paths are on different file systems.
    ENOEXEC: The file is not a program for this machine.

- id: errno
  protocol: errno
  category: invalid_request
  remedy: Send less at a time.
  user_message: That is more than a service I rely on accepts at once.
  codes:
    E2BIG: The argument list is too long.
    EFBIG: The file is larger than is allowed.
    EMSGSIZE: The message is too large for the socket.

- id: errno
  protocol: errno
  category: cancelled
  codes:
    ECANCELED: The operation was cancelled.

- id: errno
  protocol: errno
  rank: wrapper
  category: unknown
  codes:
    '*': A system call failed.

- id: os.disk_full
  patterns:
    - 'no space left'
    - 'disk (is )?full'
    - 'disk quota exceeded'
    - 'not? enough (disk space|space (on (the )?disk|left)|free (disk )?space)'
    - '(insufficient|out of) disk space'
    - '\bDiskFull'
  rank: decisive
  meaning: The disk is full.
  category: server
  action: ESCALATE
  severity: high
  runbook: disk_full
  user_message: A service I rely on is unavailable right now.
  match: ['write /var/lib/app/out.bin: no space left on device', 'There is not enough space on the disk.']
  no_match: ['no spaces are allowed in a name']

- id: os.io_error
  patterns: ['input/output error', 'structure needs cleaning']
  meaning: The storage device failed to read or write.
  category: server
  action: ESCALATE
  severity: high
  runbook: data_corruption
  user_message: A service I rely on is unavailable right now.
  match: ['cp: error reading ''a.bin'': Input/output error']
  no_match: ['I/O error on GET request']

- id: os.out_of_memory
  patterns:
    - 'heap out of memory'
    - 'java\.lang\.OutOfMemoryError'
    - 'System\.OutOfMemoryException'
    - '\bMemoryError\b'
    - 'cannot allocate memory'
    - 'runtime: out of memory'
    - 'OOMKilled'
    - 'Runtime\.OutOfMemory'
    - 'std::bad_alloc'
  priority: -45
  meaning: The process ran out of memory, and would again on the same work.
  category: server
  action: FALLBACK
  severity: medium
  match:
    - 'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory'
    - 'Last State: Terminated, Reason: OOMKilled'
  no_match: ['memory usage is 40%']

- id: os.no_such_file
  patterns:
    - 'no such file'
    - 'cannot find the (file|path)'
    - '(FileNotFound|NoSuchFile|DirectoryNotFound)(Error|Exception)'
    - '\bnot a directory'
  rank: plain
  meaning: The file or directory does not exist.
  category: not_found
  rejected: false
  remedy: List the directory and use a path that exists.
  match: ['cat: notes.txt: No such file or directory']
  no_match: ['no such host']

- id: os.not_permitted
  patterns:
    - 'operation not permitted'
    - 'read-only file system'
    - 'UnauthorizedAccessException'
    - 'sudo: a (password|terminal) is required'
    - 'not in the sudoers'
    - 'are you root\?'
    - 'must be (run as )?root\b'
  rank: plain
  meaning: The operating system does not allow the caller to do this.
  category: permission
  rejected: false
  match: ['chown: changing ownership of ''data'': Operation not permitted']
  no_match: ['operation completed']

- id: os.port_in_use
  patterns: ['address already in use', 'port is already allocated', 'only one usage of each socket address']
  meaning: Another process already has that port.
  category: conflict
  rejected: true
  match: ['listen tcp :8080: bind: address already in use']
  no_match: ['this e-mail address is already registered']

- id: os.busy
  patterns: ['resource temporarily unavailable', '(resource|text file) busy', 'being used by another process']
  rank: plain
  meaning: A file or other system resource is in use for the moment.
  category: overloaded
  match: ['fork: retry: Resource temporarily unavailable']
  no_match: ['the resource was deleted']
