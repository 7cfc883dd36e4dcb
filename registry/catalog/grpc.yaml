# The 17 gRPC codes, and the details that overrule them.

- id: grpc
  protocol: grpc
  rank: wrapper
  category: benign
  codes:
    OK: The call succeeded.

- id: grpc
  protocol: grpc
  category: cancelled
  codes:
    CANCELLED: The call was cancelled, usually by its caller.

# Worth repeating. Only a throttle or an abort shows that nothing was done.
- id: grpc
  protocol: grpc
  category: network
  codes:
    UNAVAILABLE: The service cannot be reached or is not serving at the moment.

- id: grpc
  protocol: grpc
  category: timeout
  codes:
    DEADLINE_EXCEEDED: The deadline passed before the call finished.

- id: grpc
  protocol: grpc
  rank: plain
  category: server
  codes:
    INTERNAL: The server or its transport hit an internal error.

- id: grpc
  protocol: grpc
  rank: wrapper
  category: server
  codes:
    UNKNOWN: The server failed with an error that it did not classify.

- id: grpc
  protocol: grpc
  category: rate_limit
  base_delay_ms: 2000
  codes:
    RESOURCE_EXHAUSTED: A rate limit or the server's capacity was reached.

- id: grpc
  protocol: grpc
  category: conflict
  action: RETRY
  rejected: true
  codes:
    ABORTED: The operation clashed with a concurrent one and was abandoned.

- id: grpc
  protocol: grpc
  category: invalid_request
  remedy: Correct the arguments that the error names.
  codes:
    INVALID_ARGUMENT: An argument is not valid.

- id: grpc
  protocol: grpc
  category: invalid_request
  remedy: Keep the offset, page or value within the valid range.
  codes:
    OUT_OF_RANGE: The call reaches past the valid range.

- id: grpc
  protocol: grpc
  category: not_found
  remedy: Check the identifier, or look the entity up first.
  codes:
    NOT_FOUND: The entity does not exist.

- id: grpc
  protocol: grpc
  category: conflict
  rejected: true
  correctable: true
  remedy: Use the existing entity, or choose another identifier.
  user_message: That already exists, so I did not create it again.
  codes:
    ALREADY_EXISTS: The entity already exists.

- id: grpc
  protocol: grpc
  category: invalid_request
  correctable: false
  codes:
    FAILED_PRECONDITION: The system is not in the state that the call needs.

- id: grpc
  protocol: grpc
  category: invalid_request
  severity: medium
  correctable: false
  codes:
    UNIMPLEMENTED: The server does not have this method.

- id: grpc
  protocol: grpc
  category: permission
  codes:
    PERMISSION_DENIED: The caller is not allowed to do this.

- id: grpc
  protocol: grpc
  category: auth
  codes:
    UNAUTHENTICATED: The call carried no valid credentials.

- id: grpc
  protocol: grpc
  category: server
  action: ESCALATE
  severity: high
  runbook: data_corruption
  user_message: A service I rely on is unavailable right now.
  codes:
    DATA_LOSS: Data was lost or corrupted beyond recovery.
