openapi: 3.0.3
info:
  title: Recourse
  version: "1"
  description: |
    An agent posts the error of a failed tool call, and Recourse answers RETRY, FALLBACK, ESCALATE or IGNORE.

    Request bodies are JSON whatever their Content-Type, and an unknown field is refused. Later releases may add
    members to replies, so ignore those that you do not know.
servers:
  - url: /
security:
  - key: []
paths:
  /healthz:
    get:
      tags: [service]
      operationId: health
      summary: Answer while the process runs
      security: []
      responses:
        "200": {description: Alive., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
  /readyz:
    get:
      tags: [service]
      operationId: ready
      summary: Answer 200 while the database does
      security: []
      responses:
        "200": {description: Ready., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      tags: [service]
      operationId: metrics
      summary: Prometheus metrics
      security: []
      responses:
        "200": {description: The metrics., content: {text/plain: {}}}
  /openapi.yaml:
    get:
      tags: [service]
      operationId: openapi
      summary: This document
      security: []
      responses:
        "200": {description: This document., content: {application/yaml: {}}}
  /runbooks/{name}:
    get:
      tags: [service]
      operationId: getRunbook
      summary: A built-in runbook; add `.md` to the name for Markdown
      security: []
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}, example: rate_limit}
      responses:
        "200": {description: The runbook., content: {text/html: {}, text/markdown: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/interpret:
    post:
      tags: [verdicts]
      operationId: interpret
      summary: Report a failed call and get a verdict (caller)
      description: |
        The verdict is committed before it is sent. If it cannot be, the reply is a 503 whose `advice` is an unrecorded
        verdict. The body may be 1 MiB, 64 levels deep, with 500 items in an array.
      parameters:
        - name: Idempotency-Key
          in: header
          description: A repeat returns the first verdict and counts nothing. With another body it is a 422.
          schema: {type: string, maxLength: 200}
        - {name: traceparent, in: header, description: "W3C trace context, kept in the log.", schema: {type: string}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
      responses:
        "200": {description: "The verdict, whatever the action.", content: {application/json: {schema: {$ref: "#/components/schemas/Verdict"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/interpret/preview:
    post:
      tags: [verdicts]
      operationId: previewInterpretation
      summary: See each step for a report without recording it (caller)
      description: Stored state is not read, and nobody is paged. The model is asked as usual.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
      responses:
        "200": {description: What would be logged., content: {application/json: {schema: {$ref: "#/components/schemas/Interpretation"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/interpretations:
    get:
      tags: [verdicts]
      operationId: listInterpretations
      summary: Read the log, newest first (oncall)
      parameters:
        - {name: tenant, in: query, schema: {type: string}}
        - {name: tool, in: query, schema: {type: string}}
        - {name: operation_id, in: query, schema: {type: string}}
        - {name: entry, in: query, schema: {type: string}}
        - {name: fingerprint, in: query, schema: {type: string}}
        - {name: action, in: query, schema: {$ref: "#/components/schemas/Action"}}
        - {name: category, in: query, schema: {$ref: "#/components/schemas/Category"}}
        - {name: incident_id, in: query, schema: {type: string, format: uuid}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: until, in: query, schema: {type: string, format: date-time}}
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/LoggedVerdict"}}
                  next_cursor: {type: string, nullable: true}
        default: {$ref: "#/components/responses/Problem"}
  /v1/interpretations/{id}:
    get:
      tags: [verdicts]
      operationId: getInterpretation
      summary: Read one interpretation in full (oncall)
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "200": {description: The interpretation., content: {application/json: {schema: {$ref: "#/components/schemas/Interpretation"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/interpretations/{id}/raw:
    get:
      tags: [verdicts]
      operationId: revealInterpretation
      summary: Reveal the original report; who asked is recorded (oncall)
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "200": {$ref: "#/components/responses/Raw"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/keys:
    post:
      tags: [keys]
      operationId: createKey
      summary: Make an API key, which is shown only here (unbound admin)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name, role]
              properties:
                name: {type: string, maxLength: 200}
                role: {type: string, enum: [caller, oncall, admin]}
                tenant: {type: string, maxLength: 200}
      responses:
        "201":
          description: The new key.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Key"
                  - {type: object, required: [key], properties: {key: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [keys]
      operationId: listKeys
      summary: List keys, revoked ones included (unbound admin)
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Key"}}
                  next_cursor: {type: string, nullable: true}
        default: {$ref: "#/components/responses/Problem"}
  /v1/keys/{id}:
    delete:
      tags: [keys]
      operationId: revokeKey
      summary: Revoke a key; other replicas follow within a second (unbound admin)
      parameters: [{$ref: "#/components/parameters/ID"}]
      responses:
        "200": {description: The revoked key., content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: An API key with the role `caller`, `oncall` or `admin`. A key bound to a tenant acts and sees only there.
  parameters:
    ID: {name: id, in: path, required: true, schema: {type: string, format: uuid}}
    Cursor: {name: cursor, in: query, description: The `next_cursor` of the page before., schema: {type: string}}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
  responses:
    Problem:
      description: A refusal or a failure. A 503 comes with `Retry-After`.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Raw:
      description: The report as it was posted, unsanitized.
      content:
        application/json:
          schema: {type: object}
  schemas:
    Problem:
      type: object
      description: RFC 9457. `code` is stable; `detail` names the cause and the fix.
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {type: string, example: unknown_field}
        detail: {type: string}
        advice: {$ref: "#/components/schemas/Verdict"}
    Health:
      type: object
      required: [status]
      properties:
        status: {type: string}
    Action: {type: string, enum: [RETRY, FALLBACK, ESCALATE, IGNORE]}
    Severity: {type: string, enum: [low, medium, high]}
    SideEffects: {type: string, enum: [none, idempotent, write, irreversible]}
    Category:
      type: string
      enum: [rate_limit, quota, overloaded, timeout, network, server, auth, permission, invalid_request, context_length,
        content_policy, not_found, conflict, cancelled, malformed_output, benign, unknown]
    Report:
      type: object
      description: Needs `tool` and `error`, or their flat spellings. Names and ids may be 200 bytes long.
      additionalProperties: false
      example: {tool: search_orders, operation_id: op-1, error: {status: 503, body: upstream is restarting}}
      properties:
        tool: {type: string}
        error:
          description: |
            Whatever the program has: a string, a number, an object or an array. Known members, in any letter case, are
            `status`, `headers`, `body`, `message`, `code`, `grpc_code`, `sqlstate`, `exit_code`, `stderr` and `command`.
        tool_name: {type: string, description: Stands for `tool`.}
        error_code: {description: Stands for `error.code`.}
        error_message: {description: Stands for `error.message`.}
        operation_id: {type: string, description: "One logical call, across its retries and fallbacks. Made if absent."}
        attempt: {type: integer, minimum: 1, description: Which failure of the operation this is.}
        user_request: {type: string}
        provider: {type: string}
        tenant: {type: string}
        feature: {type: string}
        side_effects: {$ref: "#/components/schemas/SideEffects"}
        can_modify: {type: boolean, description: The caller can change the call and try again.}
        timeout_ms: {type: number, minimum: 0}
        latency_ms: {type: number, minimum: 0}
        deadline_ms: {type: number, description: How long the caller can still wait.}
        session_id: {type: string}
        turn_id: {type: string}
        arguments: {description: "The call's arguments, for loop detection."}
        probe_id: {type: string, description: From `/v1/admit`.}
    Verdict:
      type: object
      required: [id, operation_id, attempt, recommended_action, error_code_identified, error_summary, likely_cause,
        action_rationale, user_facing_message, retry_strategy, fallback_tool, static_response, escalation_reason, incident_id,
        human_review_required, proposed_action, classification, advised_by, rules_applied, degraded, warnings,
        registry_version, prompt_version, breaker, loop]
      properties:
        id: {type: string, format: uuid}
        operation_id: {type: string}
        attempt: {type: integer, minimum: 1}
        recommended_action: {$ref: "#/components/schemas/Action"}
        error_code_identified: {type: string, description: "`UNKNOWN` if no entry matched."}
        error_summary: {type: string, minLength: 1}
        likely_cause: {type: string, minLength: 1}
        action_rationale: {type: string, minLength: 1}
        user_facing_message: {type: string, nullable: true, description: The entry's approved text. Never the model's.}
        retry_strategy: {$ref: "#/components/schemas/RetryStrategy"}
        fallback_tool: {type: string, nullable: true}
        static_response: {nullable: true, description: "The fallback's canned answer, if it has one."}
        escalation_reason: {type: string, nullable: true}
        incident_id: {type: string, format: uuid, nullable: true}
        human_review_required: {type: boolean, description: Implies ESCALATE.}
        proposed_action:
          type: string
          nullable: true
          enum: [RETRY, FALLBACK, IGNORE, null]
          description: What would have been done, had the call no side effects.
        classification: {$ref: "#/components/schemas/Classification"}
        advised_by: {type: string, enum: [registry, model, model_cache, none]}
        rules_applied: {type: array, items: {type: string}}
        degraded: {type: array, items: {type: string}, description: "What was not available, such as `model_timeout`."}
        warnings: {type: array, items: {type: string}, description: What a RETRY had to assume.}
        registry_version: {type: integer}
        prompt_version: {type: string, nullable: true}
        breaker: {type: object, nullable: true}
        loop: {type: object, nullable: true}
    RetryStrategy:
      type: object
      description: Unless the action is RETRY, the numbers are 0 and the rest is false or null.
      additionalProperties: false
      required: [should_retry, kind, max_retries, retries_left, retry_delay_ms, retry_delay_seconds, timeout_ms,
        requires_change, retry_modifications]
      properties:
        should_retry: {type: boolean}
        kind: {type: string, nullable: true, enum: [immediate, exponential_backoff, after_delay, null]}
        max_retries: {type: integer, minimum: 0, maximum: 3}
        retries_left: {type: integer, minimum: 0, description: After this one.}
        retry_delay_ms: {type: integer, format: int64, minimum: 0}
        retry_delay_seconds: {type: integer, minimum: 0, description: Rounded up.}
        timeout_ms: {type: integer, format: int64, nullable: true, description: A longer time-out to try with.}
        requires_change: {type: boolean, description: The same call will fail again.}
        retry_modifications: {type: string, nullable: true, description: What to change.}
    Classification:
      type: object
      additionalProperties: false
      required: [entry, category, severity, codes, delay_hint_ms]
      properties:
        entry: {type: string, nullable: true}
        category: {$ref: "#/components/schemas/Category"}
        severity: {$ref: "#/components/schemas/Severity"}
        codes:
          type: object
          description: By protocol (`http`, `grpc`, `sqlstate`, `vendor`, `jsonrpc`, `errno`, `exit`).
          additionalProperties: {type: string}
        delay_hint_ms: {type: integer, format: int64, nullable: true}
    LoggedVerdict:
      allOf:
        - $ref: "#/components/schemas/Verdict"
        - type: object
          required: [created_at, tenant, tool, fingerprint]
          properties:
            created_at: {type: string, format: date-time}
            tenant: {type: string}
            tool: {type: string}
            fingerprint: {type: string, description: The same for repeats of one fault.}
    Interpretation:
      allOf:
        - $ref: "#/components/schemas/LoggedVerdict"
        - type: object
          required: [sanitized_error, user_request, context, redactions, model_exchanges, reveals]
          properties:
            sanitized_error: {type: string}
            user_request: {type: string}
            context: {type: object, description: "The report's other fields, the tool's settings then, and the parser's `facts`."}
            redactions:
              type: array
              items:
                type: object
                required: [kind, type, count]
                properties:
                  kind: {type: string, enum: [secret, personal, internal]}
                  type: {type: string}
                  count: {type: integer}
            model_exchanges: {type: array, items: {$ref: "#/components/schemas/ModelExchange"}}
            reveals:
              type: array
              items:
                type: object
                required: [by, at]
                properties:
                  by: {type: string}
                  at: {type: string, format: date-time}
    ModelExchange:
      type: object
      additionalProperties: false
      required: [try, model, prompt, reply, valid, fault, latency_ms, prompt_tokens, completion_tokens]
      properties:
        try: {type: integer}
        model: {type: string}
        prompt: {type: string}
        reply: {type: string, description: Sanitized.}
        valid: {type: boolean}
        fault: {type: string, description: "Why the reply was rejected, or the call failed."}
        latency_ms: {type: integer}
        prompt_tokens: {type: integer}
        completion_tokens: {type: integer}
    Key:
      type: object
      required: [id, name, role, tenant, created_by, created_at, revoked_at]
      properties:
        id: {type: string, format: uuid}
        name: {type: string}
        role: {type: string, enum: [caller, oncall, admin]}
        tenant: {type: string, nullable: true}
        created_by: {type: string}
        created_at: {type: string, format: date-time}
        revoked_at: {type: string, format: date-time, nullable: true}
    RegistryAction: {type: string, enum: [RETRY, FALLBACK, ESCALATE, IGNORE]}
    RegistrySeverity: {type: string, enum: [low, medium, high]}
    RegistryCategory:
      type: string
      enum: [rate_limit, quota, overloaded, timeout, network, server, auth, permission, invalid_request, context_length,
        content_policy, not_found, conflict, cancelled, malformed_output, benign, unknown]
    RegistryProtocol: {type: string, enum: [http, grpc, sqlstate, vendor, jsonrpc, errno, exit]}
    RegistryEntry:
      type: object
      description: What an error means and what to do about it.
      required: [match, meaning, category, action]
      additionalProperties: false
      properties:
        id: {type: string, description: "In a write, optional and equal to the id in the URL."}
        match:
          type: object
          description: Every member that is set must hold.
          additionalProperties: false
          properties:
            protocol: {$ref: "#/components/schemas/RegistryProtocol"}
            code: {type: string, description: "A code, a class such as 5xx or SQLSTATE 23, or * for any failing code."}
            pattern: {type: string, description: RE2 over the sanitized error. It ignores case.}
            unless: {type: string, description: RE2 that vetoes the entry.}
            provider: {type: string}
            tool: {type: string}
            program: {type: string}
            peer: {type: string, enum: [database]}
        meaning: {type: string}
        category: {$ref: "#/components/schemas/RegistryCategory"}
        action: {$ref: "#/components/schemas/RegistryAction"}
        severity: {$ref: "#/components/schemas/RegistrySeverity"}
        allowed_actions:
          type: array
          description: What a model may advise. By default the action, FALLBACK and ESCALATE.
          items: {$ref: "#/components/schemas/RegistryAction"}
        base_delay_ms: {type: integer, minimum: 0, maximum: 3600000, description: "The ceiling of the first backoff; 1000 if absent."}
        correctable: {type: boolean, description: A changed call avoids the error. Needs remedy.}
        remedy: {type: string}
        rejected: {type: boolean, description: The error proves that the call had no effect.}
        user_message: {type: string}
        runbook: {type: string, description: A built-in runbook's name or a URL.}
        implies: {type: string, description: "The code that a phrase stands for, such as sqlstate:23505."}
        priority: {type: integer, minimum: -1000, maximum: 1000, description: Orders entries that are equally specific.}
        examples:
          type: object
          description: Checked whenever the entry is written.
          additionalProperties: false
          properties:
            match: {type: array, items: {type: string}}
            no_match: {type: array, items: {type: string}}
    RegistryTool:
      type: object
      description: What admins have approved for one tool. A write may leave out any member.
      additionalProperties: false
      properties:
        name: {type: string, description: "In a write, optional and equal to the name in the URL."}
        description: {type: string}
        provider: {type: string, nullable: true}
        fallbacks: {type: array, maxItems: 20, items: {type: string}, description: "Registered tools, in order of preference."}
        static_response: {nullable: true, description: "Any JSON value, handed to callers who fall back to this tool."}
        side_effects: {type: string, nullable: true, enum: [none, idempotent, write, irreversible, null]}
        on_sensitive: {type: string, nullable: true, enum: [escalate, redact_personal, redact, null]}
        max_retries: {type: integer, minimum: 0, maximum: 3, default: 3}
        max_delay_seconds: {type: integer, minimum: 0, maximum: 604800, default: 3600}
        polling: {type: boolean, default: false}
        breaker:
          type: object
          additionalProperties: false
          properties:
            mode: {type: string, enum: [auto, "on", "off", observe], default: auto}
            scope: {type: string, enum: [tool, provider], default: tool}
            failure_threshold: {type: integer, minimum: 1, maximum: 1000000, default: 5}
            failure_rate: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, default: 0.5}
            kind_rates:
              type: object
              description: Keyed by server, overloaded, network, timeout, rate_limit, malformed, slow or business_failure.
              additionalProperties: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1}
            min_calls: {type: integer, minimum: 1, maximum: 1000000, default: 20}
            window_seconds: {type: integer, minimum: 1, maximum: 86400, default: 60}
            cooldown_seconds: {type: integer, minimum: 1, maximum: 86400, default: 30}
            max_cooldown_seconds: {type: integer, minimum: 1, maximum: 86400, default: 600}
            slow_call_ms: {type: integer, nullable: true, minimum: 1, maximum: 86400000}
            max_probes: {type: integer, minimum: 1, maximum: 100, default: 1}
            probe_successes: {type: integer, minimum: 1, maximum: 100, default: 1}
            probe_timeout_seconds: {type: integer, minimum: 1, maximum: 3600, default: 30}
    RegistryDocument:
      type: object
      description: A section that is absent is left alone by an import.
      additionalProperties: false
      properties:
        extends: {type: string, enum: [catalog], description: A replace keeps the built-in entries that the file does not mention.}
        remove: {type: array, items: {type: string}, description: Ids of entries to delete.}
        entries: {type: array, items: {$ref: "#/components/schemas/RegistryEntry"}}
        tools: {type: array, items: {$ref: "#/components/schemas/RegistryTool"}}
    RegistryVersion:
      type: object
      required: [version, created_at, author, note, source, added, changed, removed]
      properties:
        version: {type: integer}
        created_at: {type: string, format: date-time}
        author: {type: string, description: "The key's name, or recourse for a built-in catalog."}
        note: {type: string}
        source: {type: string, enum: [catalog, edit, import, rollback]}
        added: {type: integer}
        changed: {type: integer}
        removed: {type: integer}
    RegistrySummary:
      allOf:
        - $ref: "#/components/schemas/RegistryVersion"
        - type: object
          required: [entries, tools]
          properties:
            entries: {type: integer}
            tools: {type: integer}
    RegistryDiff:
      type: object
      required: [from, to, added, changed, removed, items]
      additionalProperties: false
      properties:
        from: {type: integer}
        to: {type: integer}
        added: {type: integer}
        changed: {type: integer}
        removed: {type: integer}
        items:
          type: array
          items:
            type: object
            required: [kind, name, effect, before, after, fields]
            additionalProperties: false
            properties:
              kind: {type: string, enum: [entry, tool]}
              name: {type: string}
              effect: {type: string, enum: [added, changed, removed]}
              before: {type: object, nullable: true}
              after: {type: object, nullable: true}
              fields:
                type: array
                items:
                  type: object
                  required: [field, before, after]
                  properties:
                    field: {type: string, example: match.code}
                    before: {nullable: true}
                    after: {nullable: true}
    RegistryOutcome:
      type: object
      required: [version, changed, dry_run, diff]
      additionalProperties: false
      properties:
        version: {type: integer, description: The newest version afterwards. A dry run leaves it as it was.}
        changed: {type: boolean, description: "False if the registry already was this way, so that no version is made."}
        dry_run: {type: boolean}
        diff: {$ref: "#/components/schemas/RegistryDiff"}
        replay: {$ref: "#/components/schemas/RegistryReplay"}
    RegistryClassification:
      type: object
      required: [entry, category, action, severity, correctable, rejected]
      additionalProperties: false
      properties:
        entry: {type: string, nullable: true}
        category: {$ref: "#/components/schemas/RegistryCategory"}
        action: {$ref: "#/components/schemas/RegistryAction"}
        severity: {$ref: "#/components/schemas/RegistrySeverity"}
        correctable: {type: boolean}
        rejected: {type: boolean}
    RegistryMove:
      type: object
      required: [before, after]
      properties:
        before: {$ref: "#/components/schemas/RegistryClassification"}
        after: {$ref: "#/components/schemas/RegistryClassification"}
    RegistryLoggedError:
      type: object
      required: [interpretation_id, created_at, tenant, tool, fingerprint, sanitized_error]
      properties:
        interpretation_id: {type: string, format: uuid}
        created_at: {type: string, format: date-time}
        tenant: {type: string}
        tool: {type: string}
        fingerprint: {type: string}
        sanitized_error: {type: string}
    RegistryReplay:
      type: object
      description: Which of the newest 100,000 logged errors would be classified differently.
      required: [examined, changed, transitions, samples]
      additionalProperties: false
      properties:
        examined: {type: integer}
        changed: {type: integer}
        transitions:
          type: array
          maxItems: 100
          items:
            allOf:
              - $ref: "#/components/schemas/RegistryMove"
              - {type: object, required: [count], properties: {count: {type: integer}}}
        samples:
          type: array
          maxItems: 20
          items:
            allOf:
              - $ref: "#/components/schemas/RegistryLoggedError"
              - $ref: "#/components/schemas/RegistryMove"
    RegistryUnknown:
      type: object
      required: [fingerprint, count, first_seen, last_seen, tools, sample, codes]
      additionalProperties: false
      properties:
        fingerprint: {type: string}
        count: {type: integer}
        first_seen: {type: string, format: date-time}
        last_seen: {type: string, format: date-time}
        tools: {type: array, items: {type: string}}
        sample: {$ref: "#/components/schemas/RegistryLoggedError"}
        codes: {type: object, additionalProperties: {type: array, items: {type: string}}}
    RegistrySuggestion:
      type: object
      required: [entry, drafted_by, sample, replay]
      additionalProperties: false
      properties:
        entry: {$ref: "#/components/schemas/RegistryEntry"}
        drafted_by: {type: string, enum: [model, codes]}
        model_failure: {type: string, description: Why a model that is set did not draft it.}
        sample: {$ref: "#/components/schemas/RegistryLoggedError"}
        replay: {$ref: "#/components/schemas/RegistryReplay"}
