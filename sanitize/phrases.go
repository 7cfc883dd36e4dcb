package sanitize

const redisVerbs = "get|set|setex|psetex|mget|del|unlink|exists|incr|expire|hget|hset|hmget|hmset|hgetall|lpush|rpush|lpop|sadd|zadd|xadd"

// phrasePatterns place the names that nothing else gives away: plain words
// without quotes, and values that read like sentences.
//
// A pattern is lower-case text with a|b for alternatives. A space matches any
// blanks, or none. {LABEL} removes one name, quoted or bare; {LABEL,} a list of
// names; {LABEL...} everything up to the next literal, or to the end of the
// line; and {} passes a name. Of the patterns that start with one word, the
// first that matches applies.
var phrasePatterns = []string{
	// Postgres
	"denied for table|relation|view {TABLE}",
	"denied for materialized|foreign view|table {TABLE}",
	"denied for schema {SCHEMA}",
	"denied for database {DATABASE}",
	"denied for function|procedure|routine|aggregate {FUNCTION}",
	"denied for sequence|type|domain|tablespace|index|publication|subscription {NAME}",
	"owner of table|relation|view {TABLE}",
	"owner of materialized|foreign view|table {TABLE}",
	"owner of schema|database|function|procedure|sequence|type|domain|index|publication|subscription {NAME}",
	"drop|alter table|view|index|schema|sequence|type|function {NAME} because|(",
	"drop column {COLUMN} of table|view {TABLE}",
	"drop constraint {CONSTRAINT} on table {TABLE}",
	"constraint|trigger|rule|policy {CONSTRAINT} on table|view {TABLE}",
	"view|table|function|sequence {TABLE} depends",
	"column {COLUMN} of table|view|relation {TABLE}",
	"depends on table|view|column|schema|sequence|type|function|index {NAME}",
	"cascades to table|view|column|schema|sequence|type|function {NAME}",
	"privileges for table|view|schema|database|sequence {NAME}",
	"function|procedure {FUNCTION} ( {TYPE...} )",
	"function|procedure {FUNCTION} (",
	"domain {NAME} does not allow",
	"for domain {NAME} violates",
	"for enum {NAME} : {VALUE}",
	"syntax for type {} : {VALUE}",
	"syntax for type {} {} : {VALUE}",
	"syntax for type {} with|without time zone : {VALUE}",
	"syntax for {} : {VALUE}",
	"literal|range|tsquery|tsvector : \" {VALUE...} \"",
	"operator does not exist : {TYPE...}",
	"data type {TYPE} has no",
	"cast type {TYPE} to {TYPE}",
	"of type {TYPE} but expression is of type {TYPE}",
	"types {TYPE} and {TYPE} cannot",
	"specify \"using {SQL...} \"",
	"type {NAME} does not exist",
	"type {NAME} already exists",
	"statement {NAME} does not exist",
	"statement {NAME} already exists",
	"or near {SQL}",
	"token {VALUE} is invalid",
	"copy {TABLE} , line {} , column {COLUMN} : {VALUE...}",
	"copy {TABLE} , line {} : {VALUE...}",
	"copy {TABLE} , line",
	"json data, line {} : {VALUE...}",
	"sql expression {SQL}",
	"configuration parameter {NAME}",
	"portal with parameters: {VALUE...}",
	"portal parameter {} = {VALUE...}",
	"query argument {} : {VALUE...} (",
	"no pg_hba.conf entry for host {HOST}",
	"toast value {} in {TABLE}",

	// CockroachDB and poolers
	"satisfy check constraint ( {SQL...} (sqlstate",
	"satisfy check constraint ( {SQL...}",
	"privilege on relation|table|database|schema|sequence {NAME}",

	// MySQL and MariaDB
	"duplicate entry {VALUE...} for key {CONSTRAINT}",
	"field {COLUMN} doesn't have",
	"use near {SQL...} at line",
	"incorrect {} value: {VALUE}",
	"constraint fails ( {CONSTRAINT...} ))|)'|)\"",
	"constraint fails ( {CONSTRAINT...}",

	// SQLite
	"such table|view : {TABLE}",
	"such column : {COLUMN}",
	"such index|trigger|savepoint|function|database : {NAME}",
	"unique|null constraint failed : {COLUMN,}",
	"check constraint failed : {CONSTRAINT...}",
	"table {TABLE} has {} column|columns",
	"column named {COLUMN}",
	"column name : {COLUMN}",
	"unrecognized token : {SQL}",
	"table is locked : {TABLE}",
	"near {SQL} : syntax error",

	// SQL Server and Oracle
	"key value is ( {VALUE...} ).",
	"key value is ( {VALUE...}",
	"truncated value : {VALUE}",
	"syntax near the keyword {SQL}",
	"syntax near {SQL}",
	"constraint ( {CONSTRAINT} ) violated",

	// Redis and MongoDB
	"such user|role : {USER}",
	"consumer group {NAME}",
	"next : " + redisVerbs + " {VALUE} ,",
	"performing " + redisVerbs + " {VALUE} ,",
	"beginning with : {VALUE...}",
	"command # {} ( {ARGS...} ) of pipeline",
	"access the {VALUE} key|channel",
	"user {USER} has no permissions",
	"dup key : {VALUE...}",
	"error collection : {TABLE} index : {CONSTRAINT}",
	"authorized on {DATABASE} to execute command {VALUE...}",
	"action {} on {TABLE}",

	// Warehouses and PostgREST
	"processing query : {SQL}",
	"columns [ {COLUMN...} ]",
	"key schema element : {COLUMN}",
	"unrecognized name : {COLUMN} ; did you mean {COLUMN}",
	"unrecognized name : {COLUMN}",
	"find the {COLUMN} column of {TABLE}",
	"relationship between {TABLE} and {TABLE}",

	// ORMs
	"validationerror : {TABLE} validation failed : {COLUMN} :",
	"operation ` {TABLE...} ()` buffering",
	"invalid `prisma. {TABLE...} .",
	"invalid `prisma. {} (", // $queryRaw and the like
	"invalid ` {TABLE...} ()` invocation",
	"failed on the fields|field|constraint : ( {COLUMN,}",
	"argument ` {COLUMN...} ` is|:",
	"find {TABLE} with {COLUMN} = {VALUE}",
	"entity of type {TABLE} matching : {VALUE...}",
	"unknown argument|arg|field {COLUMN} . did|available",
	"instances of model {TABLE}",
	"protected|restricted foreign keys : {VALUE...}",
	"choices are : {COLUMN...}",
	"stale object : {TABLE}",
	"instance of entity type {TABLE}",
	"destination name {COLUMN} in",
	"sequelizeeagerloadingerror : {TABLE} is not associated to {TABLE}",
	"instance < {TABLE} at",
	"field {COLUMN} is required to return",
	"migration {NAME} is applied before its dependency {NAME}",
	"sqltransientconnectionexception : {NAME} - connection is not available",

	// RPC services
	"unknown method {NAME} for service {NAME}",
	"unknown service {NAME}",
	"such tenant|account|project|workspace|namespace|bucket|queue|topic|collection : {NAME}",

	// Queues
	"expiring {} record(s) for {NAME}",
	"access topics|group : [ {NAME...} ]",

	// Networks
	"lookup {HOST} on|:",
	"enotfound|eai_again|eai_fail {HOST}",
	"resolve host|hostname|proxy : {HOST}",
	"resolve host|hostname {HOST}",
	"unknownhostexception : {HOST}",
	"resolution failed for target {HOST}",
	"resolution failed for {HOST}",
	"server at|on {HOST} ,|(|:",
	"credentials for {USER} are",
	"name matching {HOST} found",
	"connect|connection|connecting to {HOST} port",
	"connection to {HOST} timed out",
	"host {HOST} , port",
	"host {HOST} port",
	"wanted to match {HOST}",
	"alternative names : [ {HOST...} ]",
	"certificate is valid for {HOST...} not {HOST}",
	"dns: {HOST}",
	"certificate for < {HOST} >",
	"dn : {NAME...}",
	"host key for {HOST} has changed",

	// Git
	"rejected] {REF} -> {REF}",
	"remote ref {REF}",
	"ambiguous argument {REF}",
	"branch {REF} -> fetch_head",
	"auto-merging {PATH}",
	"refspec {REF} does not",
	"remote branch {REF} not found",
	"upstream origin {REF}",
	"could not apply|revert {} ... {VALUE...}",
	"conflict in {PATH}",
	"conflict (modify/delete): {PATH} deleted in head and modified in {REF}",
	"conflict (modify/delete): {PATH} deleted in {REF}",
	"permission to {NAME} denied to {USER}",

	// Containers
	"access denied for {NAME} , repository",
	"manifest for {NAME} not found",
	"such container|image|volume|network|object : {NAME}",
	"service {NAME} is invalid|forbidden",
	"remove {NAME} : volume",
	"in namespace {NAME}",
	"kubectl -n {NAME}",
	"release {NAME} failed ,",
	"on endpoint {NAME} ( {ID} )",
	"exceeded quota : {NAME} , requested",

	// Clouds
	"resource project {ACCOUNT}",
	"name in schema : {NAME}",
	"row [ {VALUE...} ] in table",
	"keys in range {VALUE...} column",

	// Package managers
	"while resolving : {NAME}",
	"satisfies the requirement {NAME}",
	"wheel|wheels for {NAME,}",
	"distribution found for {NAME}",

	// Command lines
	"job for {NAME} failed because",
	"command {ARGS...} returned|timed|died",
	"command failed : {ARGS...}",
	"command failed with exit code {} : {ARGS...}",
	"npm error|err! command sh -c {ARGS...}",
}
