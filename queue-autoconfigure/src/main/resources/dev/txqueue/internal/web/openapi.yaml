openapi: 3.1.0
info:
  title: TxQueue
  version: '1'
  description: >-
    Sends, receives and operates TxQueue's messages. Every POST needs the Content-Type application/json, even with no
    body. An unknown field or parameter is refused. x-rights lists the rights that an operation needs.
servers:
  - url: .
security:
  - token: []
  - {}
paths:
  /messages:
    post:
      operationId: send
      tags: [Messages]
      summary: Send to a queue, or publish to a topic
      description: Give one of queue and topic, and one of payload and payloadBase64.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                queue: {type: string}
                topic: {type: string}
                type: {type: string, description: 'The type name. Without one, the message goes to the queue''s only listener'}
                payload: {description: Any JSON value but null. It is stored as it is written}
                payloadBase64: {type: string, contentEncoding: base64}
                headers: {type: object, maxProperties: 1000, additionalProperties: {type: string}}
                delay: {$ref: '#/components/schemas/Duration'}
                at: {$ref: '#/components/schemas/Time'}
                ttl: {$ref: '#/components/schemas/Duration'}
                priority: {$ref: '#/components/schemas/Priority'}
                orderingKey: {type: string}
                group: {type: string}
                dedupKey: {type: string}
                debounceKey: {type: string, description: With quiet. Conflicts with the other keys and with a delay}
                quiet: {$ref: '#/components/schemas/Duration'}
                longestWait: {$ref: '#/components/schemas/Duration', description: 'The default is ten times quiet'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/SendResult'}}}
        default: {$ref: '#/components/responses/Problem'}
    get:
      operationId: browse
      tags: [Messages]
      summary: List messages, dead letters and history
      description: Each call does bounded work, so a page may be short or empty. Go on until next is null.
      x-rights: [view]
      parameters:
        - {name: queue, in: query, schema: {type: string}}
        - {name: type, in: query, schema: {type: string}}
        - {name: key, in: query, schema: {type: string, description: 'An ordering key, group, dedup key or debounce key'}}
        - {name: headerName, in: query, schema: {type: string, description: With headerValue. Needs the right payloads}}
        - {name: headerValue, in: query, schema: {type: string}}
        - {name: errorGroup, in: query, schema: {type: string, description: The id of a group of dead letters. Needs the right payloads}}
        - {name: hasHeader, in: query, schema: {type: string, description: 'The name of a header, with any value'}}
        - {name: contains, in: query, schema: {type: string, description: Text in the payload or the last error. Needs the right payloads}}
        - {name: sentFrom, in: query, schema: {$ref: '#/components/schemas/Time'}}
        - {name: sentUntil, in: query, schema: {$ref: '#/components/schemas/Time', description: 'Exclusive'}}
        - {name: endedFrom, in: query, schema: {$ref: '#/components/schemas/Time', description: 'When it was acknowledged or became a dead letter'}}
        - {name: endedUntil, in: query, schema: {$ref: '#/components/schemas/Time', description: 'Exclusive'}}
        - {name: state, in: query, schema: {$ref: '#/components/schemas/States', description: The default is all}}
        - {name: cursor, in: query, schema: {type: string, description: The next of the page before}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  messages: {type: array, items: {$ref: '#/components/schemas/MessageSummary'}}
                  next: {type: [string, 'null']}
        default: {$ref: '#/components/responses/Problem'}
  /messages/batch:
    post:
      operationId: sendAll
      tags: [Messages]
      summary: Send or publish many, all or none
      description: Give one of queue and topic. The results are in the order of the messages.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [messages]
              properties:
                queue: {type: string}
                topic: {type: string}
                messages: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/BatchMessage'}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  results: {type: array, items: {$ref: '#/components/schemas/SendResult'}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/by-key:
    get:
      operationId: findByKey
      tags: [Messages]
      summary: Show the latest message with a dedup or debounce key
      x-rights: [view]
      parameters:
        - {name: queue, in: query, required: true, schema: {type: string}}
        - {name: key, in: query, required: true, schema: {type: string}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/MessageDetails'}}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/ids:
    get:
      operationId: listIds
      tags: [Messages]
      summary: List the ids of what matches, up to 10,000 at a time
      description: Go on until next is null. A message that changes its state meanwhile may come twice, or not at all.
      x-rights: [view]
      parameters:
        - {name: queue, in: query, schema: {type: string}}
        - {name: type, in: query, schema: {type: string}}
        - {name: key, in: query, schema: {type: string, description: 'An ordering key, group, dedup key or debounce key'}}
        - {name: headerName, in: query, schema: {type: string, description: With headerValue. Needs the right payloads}}
        - {name: headerValue, in: query, schema: {type: string}}
        - {name: errorGroup, in: query, schema: {type: string, description: The id of a group of dead letters. Needs the right payloads}}
        - {name: hasHeader, in: query, schema: {type: string, description: 'The name of a header, with any value'}}
        - {name: contains, in: query, schema: {type: string, description: Text in the payload or the last error. Needs the right payloads}}
        - {name: sentFrom, in: query, schema: {$ref: '#/components/schemas/Time'}}
        - {name: sentUntil, in: query, schema: {$ref: '#/components/schemas/Time', description: 'Exclusive'}}
        - {name: endedFrom, in: query, schema: {$ref: '#/components/schemas/Time', description: 'When it was acknowledged or became a dead letter'}}
        - {name: endedUntil, in: query, schema: {$ref: '#/components/schemas/Time', description: 'Exclusive'}}
        - {name: state, in: query, schema: {$ref: '#/components/schemas/States', description: The default is all}}
        - {name: cursor, in: query, schema: {type: string, description: The next of the page before}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  ids: {type: array, items: {$ref: '#/components/schemas/Id'}}
                  next: {type: [string, 'null']}
        default: {$ref: '#/components/responses/Problem'}
  /messages/{id}:
    get:
      operationId: find
      tags: [Messages]
      summary: Show one message
      x-rights: [view]
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/MessageDetails'}}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/{id}/cancel:
    post:
      operationId: cancel
      tags: [Messages]
      summary: Delete a waiting message, or tell a running one to stop
      x-rights: [act]
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
      requestBody: {$ref: '#/components/requestBodies/Nothing'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  result: {enum: [cancelled, already-running]}
        default: {$ref: '#/components/responses/Problem'}
  /messages/{id}/run-now:
    post:
      operationId: runNow
      tags: [Messages]
      summary: Make a delayed message or a retry due now
      x-rights: [act]
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
      requestBody: {$ref: '#/components/requestBodies/Nothing'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/{id}/redrive:
    post:
      operationId: redrive
      tags: [Dead letters]
      summary: Put one dead letter back
      x-rights: [act]
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
      requestBody: {$ref: '#/components/requestBodies/Nothing'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/{id}/discard:
    post:
      operationId: discard
      tags: [Dead letters]
      summary: Delete one dead letter
      x-rights: [act]
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
      requestBody: {$ref: '#/components/requestBodies/Nothing'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/{id}/replay:
    post:
      operationId: replay
      tags: [Messages]
      summary: Send a message from history again
      x-rights: [act]
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
      requestBody: {$ref: '#/components/requestBodies/Nothing'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/SendResult'}}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/replay:
    post:
      operationId: replayMatching
      tags: [Messages]
      summary: Send what matches in history again
      description: Give a queue, a header or ids.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                queue: {type: string}
                type: {type: string}
                key: {type: string, description: 'An ordering key, group, dedup key or debounce key'}
                headerName: {type: string, description: With headerValue. Needs the right payloads}
                headerValue: {type: string}
                errorGroup: {type: string, description: The id of a group of dead letters. Needs the right payloads}
                hasHeader: {type: string, description: 'The name of a header, with any value'}
                contains: {type: string, description: Text in the payload or the last error. Needs the right payloads}
                sentFrom: {$ref: '#/components/schemas/Time'}
                sentUntil: {$ref: '#/components/schemas/Time', description: 'Exclusive'}
                endedFrom: {$ref: '#/components/schemas/Time', description: 'When it was acknowledged or became a dead letter'}
                endedUntil: {$ref: '#/components/schemas/Time', description: 'Exclusive'}
                ids: {$ref: '#/components/schemas/Ids'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Count'}}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/move:
    post:
      operationId: move
      tags: [Messages]
      summary: Move the waiting messages and dead letters that match to another queue
      description: Give a queue, a header or ids. A message stays while one of its key runs, or an earlier one stays.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [to]
              properties:
                queue: {type: string}
                type: {type: string}
                key: {type: string, description: 'An ordering key, group, dedup key or debounce key'}
                headerName: {type: string, description: With headerValue. Needs the right payloads}
                headerValue: {type: string}
                errorGroup: {type: string, description: The id of a group of dead letters. Needs the right payloads}
                hasHeader: {type: string, description: 'The name of a header, with any value'}
                contains: {type: string, description: Text in the payload or the last error. Needs the right payloads}
                sentFrom: {$ref: '#/components/schemas/Time'}
                sentUntil: {$ref: '#/components/schemas/Time', description: 'Exclusive'}
                endedFrom: {$ref: '#/components/schemas/Time', description: 'When it was acknowledged or became a dead letter'}
                endedUntil: {$ref: '#/components/schemas/Time', description: 'Exclusive'}
                ids: {$ref: '#/components/schemas/Ids'}
                state: {$ref: '#/components/schemas/States', description: 'The default is ready,scheduled,blocked,dead'}
                to: {type: string}
                keysUpTo:
                  $ref: '#/components/schemas/Id'
                  description: For a move in parts. The rest of the named messages' keys go along, if they match and have an id up to this
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Count'}}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/purge:
    post:
      operationId: purge
      tags: [Messages]
      summary: Delete what matches
      description: Give a queue, a header or ids.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                queue: {type: string}
                type: {type: string}
                key: {type: string, description: 'An ordering key, group, dedup key or debounce key'}
                headerName: {type: string, description: With headerValue. Needs the right payloads}
                headerValue: {type: string}
                errorGroup: {type: string, description: The id of a group of dead letters. Needs the right payloads}
                hasHeader: {type: string, description: 'The name of a header, with any value'}
                contains: {type: string, description: Text in the payload or the last error. Needs the right payloads}
                sentFrom: {$ref: '#/components/schemas/Time'}
                sentUntil: {$ref: '#/components/schemas/Time', description: 'Exclusive'}
                endedFrom: {$ref: '#/components/schemas/Time', description: 'When it was acknowledged or became a dead letter'}
                endedUntil: {$ref: '#/components/schemas/Time', description: 'Exclusive'}
                ids: {$ref: '#/components/schemas/Ids'}
                state: {$ref: '#/components/schemas/States', description: 'The default is ready,scheduled,blocked'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Count'}}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/{id}/workflow:
    get:
      operationId: workflow
      tags: [Workflows]
      summary: Show a workflow's records and wait, or a call's parent
      x-rights: [view]
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Workflow'}}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/{id}/calls:
    get:
      operationId: workflowCalls
      tags: [Workflows]
      summary: List a workflow's calls, in the order of their sending
      x-rights: [view]
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
        - {name: after, in: query, schema: {$ref: '#/components/schemas/Id', description: The last id of the page before}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  calls: {type: array, items: {$ref: '#/components/schemas/WorkflowCall'}}
        default: {$ref: '#/components/responses/Problem'}
  /messages/{id}/signal:
    post:
      operationId: signalById
      tags: [Workflows]
      summary: Give a signal to a workflow
      description: Give one of payload and payloadBase64. The answer is 404 if the message has ended.
      x-rights: [act]
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/Id'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name]
              properties:
                name: {type: string}
                payload: {description: Any JSON but null}
                payloadBase64: {type: string, contentEncoding: base64}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /signals:
    post:
      operationId: signal
      tags: [Workflows]
      summary: Give a signal to the unfinished workflow with a dedup key
      description: Give one of payload and payloadBase64. The answer is 404 if there is no such workflow.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [queue, dedupKey, name]
              properties:
                queue: {type: string}
                dedupKey: {type: string}
                name: {type: string}
                payload: {description: Any JSON but null}
                payloadBase64: {type: string, contentEncoding: base64}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /receive:
    post:
      operationId: receive
      tags: [Receiving]
      summary: Lease due messages
      description: It answers at once, unless maxWait is given and no message is due. A lease does not renew itself.
      x-rights: [act, payloads]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [queue]
              properties:
                queue: {type: string}
                max: {type: integer, minimum: 1, maximum: 1000, default: 1}
                leaseDuration: {$ref: '#/components/schemas/Duration', description: Counted from the lease. The default is 30s}
                maxWait:
                  $ref: '#/components/schemas/Duration'
                  description: How long to wait for a first message. At most 5m, and no longer than leaseDuration. The default is 0
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  messages: {type: array, items: {$ref: '#/components/schemas/Lease'}}
        default: {$ref: '#/components/responses/Problem'}
  /ack:
    post:
      operationId: ack
      tags: [Receiving]
      summary: Acknowledge a message
      description: The status is 409 if the lease has been settled or lost.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [receipt]
              properties:
                receipt: {type: string}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Leased'}}}
        default: {$ref: '#/components/responses/Problem'}
  /nack:
    post:
      operationId: nack
      tags: [Receiving]
      summary: Record a failed attempt
      description: The status is 409 if the lease has been settled or lost.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [receipt]
              properties:
                receipt: {type: string}
                error: {type: string}
                retryAfter: {$ref: '#/components/schemas/Duration', description: 'The wait before the next attempt, in place of the backoff'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Leased'}}}
        default: {$ref: '#/components/responses/Problem'}
  /settle:
    post:
      operationId: settle
      tags: [Receiving]
      summary: Ack and nack up to 1,000 messages in one commit
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                ack: {type: array, items: {type: string}, description: Receipts}
                nack: {type: array, items: {$ref: '#/components/schemas/Nack'}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  lost: {type: array, items: {type: string}, description: The receipts whose leases had been settled or lost}
        default: {$ref: '#/components/responses/Problem'}
  /extend:
    post:
      operationId: extend
      tags: [Receiving]
      summary: Move the end of a lease
      description: The status is 409 if the lease has been settled or lost.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [receipt]
              properties:
                receipt: {type: string}
                leaseDuration: {$ref: '#/components/schemas/Duration', description: Counted from now. The default is 30s}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Leased'}}}
        default: {$ref: '#/components/responses/Problem'}
  /dead-letters/groups:
    get:
      operationId: deadLetterGroups
      tags: [Dead letters]
      summary: Group a queue's dead letters by error
      x-rights: [view]
      parameters:
        - {name: queue, in: query, required: true, schema: {type: string}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  groups: {type: array, items: {$ref: '#/components/schemas/DeadLetterGroup'}}
                  complete: {type: boolean, description: False if only the oldest letters were counted}
                  letters: {type: integer, description: How many were counted}
                  groupCount: {type: integer, description: 'How many groups they form, of which the 200 largest are listed'}
        default: {$ref: '#/components/responses/Problem'}
  /dead-letters/held-keys:
    get:
      operationId: heldKeys
      tags: [Dead letters]
      summary: List the ordering keys that dead letters hold back
      x-rights: [view]
      parameters:
        - {name: queue, in: query, required: true, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  keys: {type: array, items: {$ref: '#/components/schemas/HeldKey'}}
        default: {$ref: '#/components/responses/Problem'}
  /dead-letters/redrive:
    post:
      operationId: redriveMatching
      tags: [Dead letters]
      summary: Put back the dead letters that match
      description: Give a queue, a header or ids.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                queue: {type: string}
                type: {type: string}
                key: {type: string, description: 'An ordering key, group, dedup key or debounce key'}
                headerName: {type: string, description: With headerValue. Needs the right payloads}
                headerValue: {type: string}
                errorGroup: {type: string, description: The id of a group of dead letters. Needs the right payloads}
                hasHeader: {type: string, description: 'The name of a header, with any value'}
                contains: {type: string, description: Text in the payload or the last error. Needs the right payloads}
                sentFrom: {$ref: '#/components/schemas/Time'}
                sentUntil: {$ref: '#/components/schemas/Time', description: 'Exclusive'}
                endedFrom: {$ref: '#/components/schemas/Time', description: 'When it was acknowledged or became a dead letter'}
                endedUntil: {$ref: '#/components/schemas/Time', description: 'Exclusive'}
                ids: {$ref: '#/components/schemas/Ids'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Count'}}}
        default: {$ref: '#/components/responses/Problem'}
  /dead-letters/discard:
    post:
      operationId: discardMatching
      tags: [Dead letters]
      summary: Delete the dead letters that match
      description: Give a queue, a header or ids.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                queue: {type: string}
                type: {type: string}
                key: {type: string, description: 'An ordering key, group, dedup key or debounce key'}
                headerName: {type: string, description: With headerValue. Needs the right payloads}
                headerValue: {type: string}
                errorGroup: {type: string, description: The id of a group of dead letters. Needs the right payloads}
                hasHeader: {type: string, description: 'The name of a header, with any value'}
                contains: {type: string, description: Text in the payload or the last error. Needs the right payloads}
                sentFrom: {$ref: '#/components/schemas/Time'}
                sentUntil: {$ref: '#/components/schemas/Time', description: 'Exclusive'}
                endedFrom: {$ref: '#/components/schemas/Time', description: 'When it was acknowledged or became a dead letter'}
                endedUntil: {$ref: '#/components/schemas/Time', description: 'Exclusive'}
                ids: {$ref: '#/components/schemas/Ids'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Count'}}}
        default: {$ref: '#/components/responses/Problem'}
  /queues:
    get:
      operationId: queues
      tags: [Cluster]
      summary: List the queues, with capped and cached counts
      x-rights: [view]
      parameters:
        - {name: queue, in: query, schema: {type: string, description: Only this one}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  queues: {type: array, items: {$ref: '#/components/schemas/Queue'}}
        default: {$ref: '#/components/responses/Problem'}
  /queues/settings:
    get:
      operationId: settings
      tags: [Cluster]
      summary: List the settings under which live nodes listen to a queue
      x-rights: [view]
      parameters:
        - {name: queue, in: query, required: true, schema: {type: string}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  settings: {type: array, items: {$ref: '#/components/schemas/QueueSettings'}}
        default: {$ref: '#/components/responses/Problem'}
  /queues/stats:
    get:
      operationId: stats
      tags: [Cluster]
      summary: Count one queue's messages exactly
      x-rights: [view]
      parameters:
        - {name: queue, in: query, required: true, schema: {type: string}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Stats'}}}
        default: {$ref: '#/components/responses/Problem'}
  /queues/pause:
    post:
      operationId: pause
      tags: [Cluster]
      summary: Stop new leases on every node
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [queue]
              properties:
                queue: {type: string}
                duration: {$ref: '#/components/schemas/Duration', description: 'Without one, until it is resumed'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /queues/resume:
    post:
      operationId: resume
      tags: [Cluster]
      summary: End a pause
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [queue]
              properties:
                queue: {type: string}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /groups/backlogs:
    get:
      operationId: groupBacklogs
      tags: [Cluster]
      summary: List the groups in which most messages wait for their turn
      x-rights: [view]
      parameters:
        - {name: queue, in: query, required: true, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 10}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  groups: {type: array, items: {$ref: '#/components/schemas/GroupBacklog'}}
        default: {$ref: '#/components/responses/Problem'}
  /groups/limited:
    get:
      operationId: limitedGroups
      tags: [Cluster]
      summary: List the groups that are paused or out of permits, by name
      x-rights: [view]
      parameters:
        - {name: queue, in: query, required: true, schema: {type: string}}
        - {name: after, in: query, schema: {type: string, description: The last group of the page before}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  groups: {type: array, items: {$ref: '#/components/schemas/LimitedGroup'}}
        default: {$ref: '#/components/responses/Problem'}
  /groups/pause:
    post:
      operationId: pauseGroup
      tags: [Cluster]
      summary: Hold back one group on every node
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [queue, group]
              properties:
                queue: {type: string}
                group: {type: string}
                duration: {$ref: '#/components/schemas/Duration', description: 'Without one, until it is resumed'}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /groups/resume:
    post:
      operationId: resumeGroup
      tags: [Cluster]
      summary: End the pause of a group
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [queue, group]
              properties:
                queue: {type: string}
                group: {type: string}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /throughput:
    get:
      operationId: throughput
      tags: [Cluster]
      summary: Count what all nodes did, step by step
      x-rights: [view]
      parameters:
        - {name: queue, in: query, schema: {type: string, description: 'Without one, all queues'}}
        - {name: window, in: query, schema: {$ref: '#/components/schemas/Duration', description: Up to 1h. The default is 5m}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  steps: {type: array, items: {$ref: '#/components/schemas/Step'}}
                  stepSeconds: {type: integer}
        default: {$ref: '#/components/responses/Problem'}
  /findings:
    get:
      operationId: findings
      tags: [Cluster]
      summary: List what needs an operator, the gravest first
      x-rights: [view]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  findings: {type: array, items: {$ref: '#/components/schemas/Finding'}}
        default: {$ref: '#/components/responses/Problem'}
  /nodes:
    get:
      operationId: nodes
      tags: [Cluster]
      summary: List the live nodes
      x-rights: [view]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  nodes: {type: array, items: {$ref: '#/components/schemas/Node'}}
        default: {$ref: '#/components/responses/Problem'}
  /subscriptions:
    get:
      operationId: subscriptions
      tags: [Cluster]
      summary: List the topics' subscriptions
      x-rights: [view]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  subscriptions: {type: array, items: {$ref: '#/components/schemas/Subscription'}}
        default: {$ref: '#/components/responses/Problem'}
  /subscriptions/remove:
    post:
      operationId: unsubscribe
      tags: [Cluster]
      summary: Remove a subscription
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [topic, queue]
              properties:
                topic: {type: string}
                queue: {type: string}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /schedules:
    get:
      operationId: schedules
      tags: [Cluster]
      summary: List schedules
      description: By queue and name, or by name first with namePrefix. Go on until next is null.
      x-rights: [view]
      parameters:
        - {name: queue, in: query, schema: {type: string, description: A queue or topic}}
        - {name: namePrefix, in: query, schema: {type: string}}
        - {name: cursor, in: query, schema: {type: string, description: The next of the page before}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 100}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                properties:
                  schedules: {type: array, items: {$ref: '#/components/schemas/Schedule'}}
                  next: {type: [string, 'null']}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: schedule
      tags: [Cluster]
      summary: Create or replace a schedule
      description: Give one of queue and topic, one of cron, fixedRate and fixedDelay, and one of payload and payloadBase64.
      x-rights: [act]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name]
              properties:
                queue: {type: string}
                topic: {type: string}
                name: {type: string}
                cron: {type: string, description: 'Five fields, or six starting with seconds'}
                zone: {type: string, default: UTC, description: With cron}
                fixedRate: {$ref: '#/components/schemas/Duration'}
                fixedDelay: {$ref: '#/components/schemas/Duration'}
                from: {$ref: '#/components/schemas/Time'}
                until: {$ref: '#/components/schemas/Time'}
                type: {type: string}
                payload: {description: Any JSON value but null. It is stored as it is written}
                payloadBase64: {type: string, contentEncoding: base64}
                headers: {type: object, maxProperties: 1000, additionalProperties: {type: string}}
                ttl: {$ref: '#/components/schemas/Duration'}
                priority: {$ref: '#/components/schemas/Priority'}
                orderingKey: {type: string}
                group: {type: string}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /schedules/run:
    post:
      operationId: runSchedule
      tags: [Cluster]
      summary: Run a schedule now
      description: The result is a duplicate if the last run has not ended.
      x-rights: [act]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ScheduleName'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/SendResult'}}}
        default: {$ref: '#/components/responses/Problem'}
  /schedules/pause:
    post:
      operationId: pauseSchedule
      tags: [Cluster]
      summary: Pause a schedule
      description: It stays paused even if it is declared again.
      x-rights: [act]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ScheduleName'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /schedules/resume:
    post:
      operationId: resumeSchedule
      tags: [Cluster]
      summary: Resume a schedule
      description: There is no catch-up run.
      x-rights: [act]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ScheduleName'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /schedules/remove:
    post:
      operationId: removeSchedule
      tags: [Cluster]
      summary: Remove a schedule
      description: A listener's schedule comes back when a node that declares it starts.
      x-rights: [act]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ScheduleName'}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Done'}}}
        default: {$ref: '#/components/responses/Problem'}
  /caller:
    get:
      operationId: caller
      tags: [Access]
      summary: Say who the caller is
      x-rights: []
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Caller'}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: One of txqueue.web.access.tokens}
  requestBodies:
    Nothing:
      required: true
      content: {application/json: {schema: {type: object, additionalProperties: false}}}
  responses:
    Problem:
      description: Problem details, as in RFC 9457
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
  schemas:
    Id: {type: string, pattern: '^[0-9]+$', description: A 64-bit integer as text}
    Ids: {type: array, minItems: 1, maxItems: 1000, items: {$ref: '#/components/schemas/Id'}, description: Among these messages alone}
    Time: {type: string, format: date-time}
    Duration: {type: string, examples: [30s, 5m, 1h30m, PT1H]}
    Priority: {enum: [high, normal, low]}
    State: {enum: [ready, scheduled, blocked, running, dead, done]}
    States: {type: string, examples: ['dead,done'], description: States with commas between them}
    Reason: {enum: [retries-exhausted, rejected, undecodable, unknown-type, crashed, outcome-unknown, no-subscriber, step-failed, record-mismatch]}
    Done: {type: object, additionalProperties: false}
    Count:
      type: object
      properties:
        count: {type: integer}
    Leased:
      type: object
      properties:
        id: {$ref: '#/components/schemas/Id'}
    SendResult:
      type: object
      properties:
        id: {$ref: '#/components/schemas/Id'}
        duplicate: {type: boolean, description: 'If true, nothing was sent and the id is the original''s'}
    BatchMessage:
      type: object
      additionalProperties: false
      properties:
        type: {type: string, description: 'The type name. Without one, the message goes to the queue''s only listener'}
        payload: {description: Any JSON value but null. It is stored as it is written}
        payloadBase64: {type: string, contentEncoding: base64}
        headers: {type: object, maxProperties: 1000, additionalProperties: {type: string}}
        delay: {$ref: '#/components/schemas/Duration'}
        at: {$ref: '#/components/schemas/Time'}
        ttl: {$ref: '#/components/schemas/Duration'}
        priority: {$ref: '#/components/schemas/Priority'}
        orderingKey: {type: string}
        group: {type: string}
        dedupKey: {type: string}
        debounceKey: {type: string, description: With quiet. Conflicts with the other keys and with a delay}
        quiet: {$ref: '#/components/schemas/Duration'}
        longestWait: {$ref: '#/components/schemas/Duration', description: 'The default is ten times quiet'}
    Nack:
      type: object
      additionalProperties: false
      required: [receipt]
      properties:
        receipt: {type: string}
        error: {type: string}
        retryAfter: {$ref: '#/components/schemas/Duration', description: 'The wait before the next attempt, in place of the backoff'}
    GroupBacklog:
      type: object
      properties:
        queue: {type: string}
        group: {type: string}
        waiting: {type: integer}
        capped: {type: boolean, description: Whether it may have more}
    LimitedGroup:
      type: object
      properties:
        queue: {type: string}
        group: {type: string}
        paused: {type: boolean}
        pausedUntil: {type: [string, 'null'], format: date-time}
        nextPermitAt: {type: [string, 'null'], format: date-time}
    Lease:
      type: object
      properties:
        id: {$ref: '#/components/schemas/Id'}
        receipt: {type: string, description: Names this lease to any node}
        queue: {type: string}
        type: {type: [string, 'null']}
        orderingKey: {type: [string, 'null']}
        enqueuedAt: {$ref: '#/components/schemas/Time'}
        attempt: {type: integer, description: 1 plus its failures}
        redelivered: {type: boolean}
        headers: {type: object, additionalProperties: {type: string}}
        payload: {description: The payload as it was sent if it is JSON}
        payloadBase64: {type: string, contentEncoding: base64, description: In place of a payload that is not JSON}
    Message:
      type: object
      properties:
        id: {$ref: '#/components/schemas/Id'}
        queue: {type: string}
        state: {$ref: '#/components/schemas/State'}
        type: {type: [string, 'null']}
        priority: {$ref: '#/components/schemas/Priority'}
        orderingKey: {type: [string, 'null']}
        group: {type: [string, 'null']}
        dedupKey: {type: [string, 'null']}
        debounceKey: {type: [string, 'null']}
        enqueuedAt: {$ref: '#/components/schemas/Time'}
        dueAt: {$ref: '#/components/schemas/Time'}
        attempts: {type: integer, description: Failures since it was sent or last redriven}
        reason: {oneOf: [{$ref: '#/components/schemas/Reason'}, {type: 'null'}]}
    MessageSummary:
      allOf: [{$ref: '#/components/schemas/Message'}]
      type: object
      properties:
        endedAt: {type: [string, 'null'], format: date-time}
        lastError: {type: [string, 'null'], description: Null without the right payloads}
    MessageDetails:
      allOf: [{$ref: '#/components/schemas/Message'}]
      type: object
      properties:
        expiresAt: {type: [string, 'null'], format: date-time}
        codec: {type: string}
        payloadText: {type: [string, 'null'], description: 'The stored bytes as text, not decoded. Null without the right payloads'}
        payloadBase64: {type: [string, 'null'], contentEncoding: base64, description: 'The stored bytes, if they are not UTF-8. Null without the right payloads'}
        headers: {type: object, additionalProperties: {type: [string, 'null'], description: Null without the right payloads}}
        resultText: {type: [string, 'null'], description: 'In history, what the listener returned. Null without the right payloads'}
        resultBase64: {type: [string, 'null'], contentEncoding: base64, description: 'The result, if it is not UTF-8. Null without the right payloads'}
        deliveries: {type: array, items: {$ref: '#/components/schemas/Delivery'}}
        log: {type: array, items: {$ref: '#/components/schemas/LogLine'}}
        holder: {$ref: '#/components/schemas/Holder'}
        progress: {$ref: '#/components/schemas/Progress'}
    Delivery:
      type: object
      properties:
        startedAt: {$ref: '#/components/schemas/Time'}
        endedAt: {$ref: '#/components/schemas/Time'}
        node: {type: string}
        failed: {type: boolean}
        step: {type: [string, 'null'], description: The step of a workflow that failed}
        error: {type: [string, 'null'], description: Null without the right payloads}
    LogLine:
      type: object
      properties:
        at: {$ref: '#/components/schemas/Time'}
        text: {type: [string, 'null'], description: Null without the right payloads}
    Holder:
      type: object
      properties:
        node: {type: string}
        since: {$ref: '#/components/schemas/Time'}
    Progress:
      type: object
      properties:
        done: {type: integer}
        total: {type: integer}
    Workflow:
      type: object
      properties:
        id: {$ref: '#/components/schemas/Id'}
        parentId: {type: [string, 'null'], description: The workflow that sent it as a call}
        waitingFor: {oneOf: [{$ref: '#/components/schemas/WorkflowRecord'}, {type: 'null'}]}
        openCalls: {type: integer}
        records: {type: array, items: {$ref: '#/components/schemas/WorkflowRecord'}}
        signals: {type: array, items: {$ref: '#/components/schemas/Signal'}, description: The first 1000 that it has not taken}
    RecordKind: {enum: [step, transactional-step, sleep, signal, call, call-all]}
    RecordState: {enum: [waiting, done, timed-out, failed]}
    WorkflowRecord:
      type: object
      properties:
        name: {type: string}
        occurrence: {type: integer, description: 'Which use of the name, from 1'}
        kind: {$ref: '#/components/schemas/RecordKind'}
        state: {$ref: '#/components/schemas/RecordState'}
        beganAt: {$ref: '#/components/schemas/Time'}
        endedAt: {type: [string, 'null'], format: date-time}
        deadline: {type: [string, 'null'], format: date-time}
        type: {type: [string, 'null']}
        result: {type: [string, 'null'], description: The first 2000 stored bytes as text. Null without the right payloads}
        error: {type: [string, 'null'], description: Null without the right payloads}
        calls: {type: integer}
    WorkflowCall:
      type: object
      properties:
        id: {$ref: '#/components/schemas/Id'}
        name: {type: string}
        occurrence: {type: integer}
        state: {$ref: '#/components/schemas/RecordState'}
        result: {type: [string, 'null'], description: The first 2000 stored bytes as text. Null without the right payloads}
        error: {type: [string, 'null'], description: Null without the right payloads}
    Signal:
      type: object
      properties:
        name: {type: string}
        sentAt: {$ref: '#/components/schemas/Time'}
    DeadLetterGroup:
      type: object
      properties:
        id: {type: [string, 'null'], description: Null without the right payloads}
        reason: {$ref: '#/components/schemas/Reason'}
        error: {type: [string, 'null'], description: Null without the right payloads}
        count: {type: integer}
        heldKeys: {type: integer}
        exampleId: {$ref: '#/components/schemas/Id'}
        firstDiedAt: {$ref: '#/components/schemas/Time'}
        lastDiedAt: {$ref: '#/components/schemas/Time'}
    HeldKey:
      type: object
      properties:
        key: {type: string}
        deadLetterId: {$ref: '#/components/schemas/Id'}
        since: {$ref: '#/components/schemas/Time'}
        waiting: {type: integer}
        capped: {type: boolean, description: Whether more may be waiting}
    Stats:
      type: object
      properties:
        ready: {type: integer}
        scheduled: {type: integer}
        blocked: {type: integer}
        running: {type: integer}
        dead: {type: integer}
        oldestReadySeconds: {type: number}
        oldestRunningSeconds: {type: number}
    Queue:
      allOf: [{$ref: '#/components/schemas/Stats'}]
      type: object
      properties:
        name: {type: string}
        nodes: {type: integer, description: Live nodes with a listener for it}
        paused: {type: boolean}
        pausedUntil: {type: [string, 'null'], format: date-time}
        capped: {type: boolean, description: Whether it may hold more than the counts say}
        cappedStates: {type: array, items: {$ref: '#/components/schemas/State'}, description: The states in which it may}
        countedAt: {$ref: '#/components/schemas/Time'}
        sentPerSecond: {type: [number, 'null'], description: Over the last 15 s}
        endedPerSecond: {type: [number, 'null'], description: 'Acknowledged or dead, over the last minute'}
        handlerSeconds: {type: [number, 'null'], description: The mean of its listeners' calls in that minute}
        drainSeconds: {type: [number, 'null'], description: Null unless ready and blocked messages are getting fewer}
    QueueSettings:
      type: object
      properties:
        nodes: {type: array, items: {type: string}}
        values: {type: object, additionalProperties: {type: string}}
    Step:
      type: object
      properties:
        at: {$ref: '#/components/schemas/Time'}
        sent: {type: integer}
        acked: {type: integer}
        retried: {type: integer}
        dead: {type: integer}
        reported: {type: boolean, description: 'False where no node is known to have been able to report, so that zero means unknown'}
    Finding:
      type: object
      properties:
        kind: {type: string, examples: [no-listener, held-key, stalled-worker]}
        outage: {type: boolean, description: Whether this node cannot do its work}
        queue: {type: [string, 'null']}
        text: {type: string}
        error: {type: [string, 'null'], description: What the database or broker said. Null without the right payloads}
    Node:
      type: object
      properties:
        name: {type: string}
        startedAt: {$ref: '#/components/schemas/Time'}
        seenAt: {$ref: '#/components/schemas/Time'}
        queues: {type: array, items: {type: string}}
    Subscription:
      type: object
      properties:
        topic: {type: string}
        queue: {type: string}
        servedAt: {$ref: '#/components/schemas/Time'}
        abandoned: {type: boolean}
    Schedule:
      type: object
      properties:
        queue: {type: string, description: The name of its queue or topic}
        name: {type: string, description: It is txqueue.listener if a listener declares the schedule}
        topic: {type: boolean}
        kind: {type: string, enum: [cron, fixed-rate, fixed-delay]}
        expression: {type: string, description: 'The cron expression, or a duration in ISO 8601'}
        zone: {type: [string, 'null']}
        from: {type: [string, 'null'], format: date-time}
        until: {type: [string, 'null'], format: date-time}
        nextRunAt:
          type: [string, 'null']
          format: date-time
          description: Null while it is paused, while a fixed delay waits for its run to end, and after its last tick
        paused: {type: boolean}
        active: {type: boolean, description: Whether it will tick again by itself}
        lastRunId: {type: [string, 'null']}
        lastRunAt: {type: [string, 'null'], format: date-time}
    ScheduleName:
      type: object
      additionalProperties: false
      required: [queue]
      properties:
        queue: {type: string, description: A queue or topic}
        name: {type: string, description: Left out for the schedule that the queue's listener declares}
    Caller:
      type: object
      properties:
        name: {type: string}
        rights: {type: array, items: {enum: [view, payloads, act]}}
        csrf: {$ref: '#/components/schemas/Csrf', description: Present where Spring Security has a CSRF token}
    Csrf:
      type: object
      properties:
        header: {type: string}
        token: {type: string}
    Problem:
      type: object
      properties:
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
