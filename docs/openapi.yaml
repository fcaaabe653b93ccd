openapi: 3.1.0
info:
  title: Ashlar
  version: 0.1.0
  description: Bodies are given in Kylin's v1 dialect. kylin-clients.md says how v2 and v4 differ.
servers:
- {url: 'http://127.0.0.1:7070'}
security:
- {password: []}
- {token: []}
paths:
  /healthz:
    get:
      summary: Says that the server is ready
      security: []
      responses:
        '200': {description: Success, content: {text/plain: {}}}
        default: {$ref: '#/components/responses/Failure'}
  /avatica:
    post:
      summary: One Avatica message, in JSON or protobuf. Its login may be in the message (jdbc.md)
      security: []
      requestBody: {content: {application/octet-stream: {}}}
      responses:
        default:
          description: Avatica's response. An error has status 500, or 401 without credentials
          content: {application/json: {}, application/x-google-protobuf: {}}
  /metrics:
    get:
      summary: Metrics for Prometheus
      responses:
        '200': {description: Success, content: {text/plain: {}}}
        default: {$ref: '#/components/responses/Failure'}
  /ashlar/api/upload:
    post:
      summary: Runs COPY FROM on the body
      parameters:
      - {$ref: '#/components/parameters/project'}
      - {name: sql, in: query, schema: {type: string}}
      requestBody: {content: {application/octet-stream: {}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/QueryResult'}}}
        default: {$ref: '#/components/responses/Failure'}
  /ashlar/api/backup:
    post:
      summary: Sends a copy of one commit
      responses:
        '200': {description: Success, content: {application/vnd.ashlar.frames: {}}}
        default: {$ref: '#/components/responses/Failure'}
  /:
    get:
      summary: The web console
      security: []
      responses:
        '200': {description: Success, content: {text/html: {}}}
        default: {$ref: '#/components/responses/Failure'}
  /console/{file}:
    get:
      summary: A script, style sheet or picture of the console
      security: []
      parameters:
      - {name: file, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: Success, content: {'*/*': {}}}
        default: {$ref: '#/components/responses/Failure'}
  /ashlar/api/login:
    post:
      summary: Sets the console's login cookie
      security:
      - {password: []}
      responses:
        '200': {description: Success, content: {application/json: {}}}
        default: {$ref: '#/components/responses/Failure'}
  /ashlar/api/logout:
    post:
      summary: Ends the login in the console's cookie
      responses:
        '200': {description: Success, content: {application/json: {}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/query:
    post:
      summary: Runs statements
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/QueryRequest'}}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/QueryResult'}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/query/prestate:
    post:
      summary: Describes a statement
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/QueryRequest'}}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/QueryResult'}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/user/authentication:
    get:
      summary: Checks the login
      responses:
        '200': {description: Success, content: {application/json: {schema: {$ref: '#/components/schemas/Login'}}}}
        default: {$ref: '#/components/responses/Failure'}
    post:
      summary: Checks the login
      responses:
        '200': {description: Success, content: {application/json: {schema: {$ref: '#/components/schemas/Login'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/projects:
    get:
      summary: Lists the projects that the user may read
      parameters:
      - {$ref: '#/components/parameters/project'}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Project'}}}}
        default: {$ref: '#/components/responses/Failure'}
    post:
      summary: Creates a project
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: []
              properties: {name: {type: string}, projectDescData: {type: string}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/Project'}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/projects/readable:
    get:
      summary: The same
      parameters:
      - {$ref: '#/components/parameters/project'}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Project'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/projects/{name}:
    delete:
      summary: Drops a project with all that it holds
      parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: Success, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/tables_and_columns:
    get:
      summary: The catalog, for JDBC
      parameters:
      - {$ref: '#/components/parameters/project'}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/JdbcTable'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/query/tables_and_columns:
    get:
      summary: The same
      parameters:
      - {$ref: '#/components/parameters/project'}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/JdbcTable'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/tables:
    get:
      summary: Lists tables
      parameters:
      - {$ref: '#/components/parameters/project'}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Table'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/models:
    get:
      summary: Lists models
      parameters:
      - {$ref: '#/components/parameters/project'}
      - {name: modelName, in: query, schema: {type: string}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Model'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/models/{project}/{model}/model_desc:
    get:
      summary: Describes a model
      parameters:
      - {name: project, in: path, required: true, schema: {type: string}}
      - {name: model, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: Success, content: {application/json: {schema: {$ref: '#/components/schemas/Model'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/cubes:
    get:
      summary: Lists models as cubes
      parameters:
      - {$ref: '#/components/parameters/project'}
      - {name: cubeName, in: query, schema: {type: string}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Cube'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/cubes/{cube}:
    get:
      summary: One cube
      parameters:
      - {name: cube, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200': {description: Success, content: {application/json: {schema: {$ref: '#/components/schemas/Cube'}}}}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      summary: Drops the model
      parameters:
      - {name: cube, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200': {description: Success, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/cube_desc/{cube}/desc:
    get:
      summary: A cube's dimensions and measures
      parameters:
      - {name: cube, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/CubeDescription'}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/cube_desc/{project}/{cube}:
    get:
      summary: The same
      parameters:
      - {name: project, in: path, required: true, schema: {type: string}}
      - {name: cube, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/CubeDescription'}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/models/{model}/indexes:
    get:
      summary: Lists indexes
      parameters:
      - {name: model, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Index'}}}}
        default: {$ref: '#/components/responses/Failure'}
    post:
      summary: Builds what is missing
      parameters:
      - {name: model, in: path, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json: {schema: {type: object, required: [], properties: {project: {type: string}}}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/StartedJobs'}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/models/{model}/segments:
    get:
      summary: Lists segments
      parameters:
      - {name: model, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Segment'}}}}
        default: {$ref: '#/components/responses/Failure'}
    post:
      summary: Builds a range
      parameters:
      - {name: model, in: path, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: []
              properties: {project: {type: string}, start: {type: string}, end: {type: string}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/StartedJobs'}}}
        default: {$ref: '#/components/responses/Failure'}
    put:
      summary: Refreshes or merges the range that segments span
      parameters:
      - {name: model, in: path, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [type]
              properties:
                type: {enum: [REFRESH, MERGE]}
                project: {type: string}
                ids: {type: array, items: {type: string}}
                names: {type: array, items: {type: string}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {$ref: '#/components/schemas/StartedJobs'}}}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      summary: Drops segments
      parameters:
      - {name: model, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      - {name: ids, in: query, schema: {type: string}}
      responses:
        '200': {description: Success, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/cubes/{cube}/build:
    put:
      summary: Builds, refreshes or merges a range
      parameters:
      - {name: cube, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/CubeBuild'}}}}
      responses:
        '200': {description: Success, content: {application/json: {schema: {$ref: '#/components/schemas/Job'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/cubes/{cube}/rebuild:
    put:
      summary: The same
      parameters:
      - {name: cube, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/CubeBuild'}}}}
      responses:
        '200': {description: Success, content: {application/json: {schema: {$ref: '#/components/schemas/Job'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/cubes/{cube}/purge:
    put:
      summary: Drops every segment
      parameters:
      - {name: cube, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200': {description: Success, content: {application/json: {schema: {$ref: '#/components/schemas/Cube'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/cubes/{cube}/segs/{segment}:
    delete:
      summary: Drops a segment
      parameters:
      - {name: cube, in: path, required: true, schema: {type: string}}
      - {name: segment, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200': {description: Success, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/jobs:
    get:
      summary: Lists recent jobs
      parameters:
      - {$ref: '#/components/parameters/project'}
      - {name: cubeName, in: query, schema: {type: string}}
      - {name: status, in: query, schema: {type: string}}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Job'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/jobs/{id}:
    get:
      summary: One job
      parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200': {description: Success, content: {application/json: {schema: {$ref: '#/components/schemas/Job'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/jobs/{id}/cancel:
    put:
      summary: Cancels a job
      parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema:
                type: object
                required: [uuid, job_status]
                properties: {uuid: {type: string}, job_status: {type: string}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/jobs/status:
    put:
      summary: Cancels jobs
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [action, job_ids]
              properties:
                action: {enum: [DISCARD]}
                job_ids: {type: array, items: {type: string}}
                project: {type: string}
      responses:
        '200': {description: Success, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/query/runningQueries:
    get:
      summary: Lists running statements
      parameters:
      - {$ref: '#/components/parameters/project'}
      responses:
        '200':
          description: Success
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/RunningQuery'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/query/{id}/stop:
    put:
      summary: Stops a statement, by its id or its stopId
      parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200': {description: Success, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/query/{id}:
    delete:
      summary: The same
      parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
      - {$ref: '#/components/parameters/project'}
      responses:
        '200': {description: Success, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/query/cache:
    delete:
      summary: Empties the result cache
      responses:
        '200': {description: Success, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Failure'}
  /kylin/api/cache/{entity}/{key}/{event}:
    put:
      summary: The same
      parameters:
      - {name: entity, in: path, required: true, schema: {type: string}}
      - {name: key, in: path, required: true, schema: {type: string}}
      - {name: event, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: Success, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Failure'}
components:
  securitySchemes: {password: {type: http, scheme: basic}, token: {type: http, scheme: bearer}}
  parameters: {project: {name: project, in: query, schema: {type: string}}}
  responses:
    Failure: {description: Failure, content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}}
  schemas:
    Error:
      type: object
      required: [code, msg, exception, sqlState]
      properties:
        code: {enum: ['999']}
        msg: {type: string}
        exception: {type: string}
        sqlState: {type: string}
    QueryRequest:
      type: object
      required: [sql]
      properties:
        sql: {type: string}
        project: {type: string}
        limit: {type: integer}
        offset: {type: integer}
        stopId: {type: string}
        params:
          type: array
          items:
            type: object
            required: [className]
            properties: {className: {type: string}, value: {type: [string, 'null']}}
        backdoorToggles: {type: object, additionalProperties: {type: string}}
    QueryResult:
      type: object
      required: [columnMetas, results, isException, exceptionMessage, sqlState, affectedRowCount, queryId, duration, cube, storageCacheUsed]
      properties:
        columnMetas:
          type: array
          items:
            type: object
            required: [label, name, columnType, columnTypeName, precision, scale, displaySize, isNullable]
            properties:
              label: {type: string}
              name: {type: string}
              columnType: {type: integer}
              columnTypeName: {type: string}
              precision: {type: integer}
              scale: {type: integer}
              displaySize: {type: integer}
              isNullable: {type: integer}
        results: {type: array, items: {type: array, items: {type: [string, 'null']}}}
        isException: {type: boolean}
        exceptionMessage: {type: [string, 'null']}
        sqlState: {type: [string, 'null']}
        affectedRowCount: {type: integer}
        queryId: {type: string}
        duration: {type: integer}
        cube: {type: string}
        storageCacheUsed: {type: boolean}
        pushDown: {type: boolean, description: Whether a source ran some of the statement.}
        asOf: {type: string, format: date-time, description: "Present if an index over a source answered: when it was built."}
    Login:
      type: object
      required: [userDetails]
      properties:
        userDetails:
          type: object
          required: [username, authorities]
          properties:
            username: {type: string}
            authorities:
              type: array
              items: {type: object, required: [authority], properties: {authority: {type: string}}}
    Project:
      type: object
      required: [name, uuid, tables, models]
      properties:
        name: {type: string}
        uuid: {type: string}
        tables: {type: array, items: {type: string}}
        models: {type: array, items: {type: string}}
    JdbcTable:
      type: object
      required: [table_CAT, table_SCHEM, table_NAME, table_TYPE, columns]
      properties:
        table_CAT: {type: string}
        table_SCHEM: {type: string}
        table_NAME: {type: string}
        table_TYPE: {type: string}
        columns:
          type: array
          items:
            type: object
            required: [column_NAME, data_TYPE, type_NAME, column_SIZE, decimal_DIGITS, nullable, ordinal_POSITION]
            properties:
              column_NAME: {type: string}
              data_TYPE: {type: integer}
              type_NAME: {type: string}
              column_SIZE: {type: integer}
              decimal_DIGITS: {type: integer}
              nullable: {type: integer}
              ordinal_POSITION: {type: integer}
    Table:
      type: object
      required: [database, name, columns]
      properties:
        database: {type: string}
        name: {type: string}
        columns:
          type: array
          items:
            type: object
            required: [id, name, datatype]
            properties: {id: {type: string}, name: {type: string}, datatype: {type: string}}
    Model:
      type: object
      required: [name, project, fact_table, lookups, simplified_dimensions, simplified_measures]
      properties:
        name: {type: string}
        project: {type: string}
        fact_table: {type: string}
        lookups:
          type: array
          items:
            type: object
            required: [table, alias, join]
            properties:
              table: {type: string}
              alias: {type: string}
              join:
                type: object
                required: [type, primary_key, foreign_key]
                properties:
                  type: {enum: [INNER, LEFT]}
                  primary_key: {type: array, items: {type: string}}
                  foreign_key: {type: array, items: {type: string}}
        simplified_dimensions:
          type: array
          items:
            type: object
            required: [name, column]
            properties: {name: {type: string}, column: {type: string}}
        simplified_measures:
          type: array
          items:
            type: object
            required: [name, expression]
            properties: {name: {type: string}, expression: {type: string}}
    CubeDescription:
      type: object
      required: [name, model_name, dimensions, measures]
      properties:
        name: {type: string}
        model_name: {type: string}
        dimensions:
          type: array
          items:
            type: object
            required: [name, table, column]
            properties: {name: {type: string}, table: {type: string}, column: {type: string}}
        measures:
          type: array
          items:
            type: object
            required: [name, function]
            properties:
              name: {type: string}
              function:
                type: object
                required: [expression, parameter]
                properties:
                  expression: {type: string}
                  parameter:
                    type: object
                    required: [type, value]
                    properties: {type: {type: string}, value: {type: string}}
    Cube:
      type: object
      required: [name, project, status, size_kb, segments]
      properties:
        name: {type: string}
        project: {type: string}
        status: {enum: [READY, DISABLED]}
        size_kb: {type: integer}
        segments:
          type: array
          items:
            type: object
            required: [uuid, name, date_range_start, date_range_end, input_records]
            properties:
              uuid: {type: string}
              name: {type: string}
              date_range_start: {type: integer}
              date_range_end: {type: integer}
              input_records: {type: integer}
    Segment:
      type: object
      required: [id, name, date_range_start, date_range_end, status_to_display, source_count, bytes_size]
      properties:
        id: {type: string}
        name: {type: string}
        date_range_start: {type: integer}
        date_range_end: {type: integer}
        status_to_display: {enum: [ONLINE, WARNING]}
        source_count: {type: integer}
        bytes_size: {type: integer}
    Index:
      type: object
      required: [name, status, row_count, data_size]
      properties:
        name: {type: string}
        status: {enum: [ONLINE, NO_BUILD]}
        row_count: {type: integer}
        data_size: {type: integer}
    Job:
      type: object
      required: [uuid, type, related_cube, job_status, progress, duration, error]
      properties:
        uuid: {type: string}
        type: {type: string}
        related_cube: {type: [string, 'null']}
        job_status: {enum: [PENDING, RUNNING, FINISHED, ERROR, DISCARDED]}
        progress: {type: number}
        duration: {type: integer}
        error: {type: [string, 'null']}
    StartedJobs:
      type: object
      required: [jobs]
      properties:
        jobs:
          type: array
          items: {type: object, required: [job_id], properties: {job_id: {type: string}}}
    RunningQuery:
      type: object
      required: [queryId, project, username, sql, queryStartMillis, accumulatedMillis]
      properties:
        queryId: {type: string}
        project: {type: string}
        username: {type: string}
        sql: {type: string}
        queryStartMillis: {type: integer}
        accumulatedMillis: {type: integer}
    CubeBuild:
      type: object
      required: [buildType]
      properties:
        buildType: {enum: [BUILD, REFRESH, MERGE]}
        startTime: {type: integer}
        endTime: {type: integer}
