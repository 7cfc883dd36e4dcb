package sanitize

import "testing"

func TestWordsOutsideTheVocabularyAreNames(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{"org.hibernate.ObjectNotFoundException: No row exists: [com.lending.BookLoan#5512]", "org.hibernate.ObjectNotFoundException: No row exists: [[NAME]]"},
		{"sqlalchemy.exc.InvalidRequestError: BookLoan is not mapped", "sqlalchemy.exc.InvalidRequestError: [NAME] is not mapped"},
		{"rpc error: code = InvalidArgument desc = invalid RenewLoan.Barcode: too short", "rpc error: code = InvalidArgument desc = invalid [NAME]: too short"},
		{"9 FAILED_PRECONDITION: cannot close east-annex yet", "9 FAILED_PRECONDITION: cannot close [NAME] yet"},
		{"stderr: cannot build lending/base on this platform", "stderr: cannot build [PATH] on this platform"},
		{"violates check constraint ... loans_due_check", "violates check constraint ... [NAME]"},
		{"user marlow does not have the privilege (SQLSTATE 42501)", "user [USER] does not have the privilege (SQLSTATE 42501)"},
		{"lending.models.Loan.DoesNotExist: Loan matching query does not exist.", "[TABLE].DoesNotExist: [TABLE] matching query does not exist."},
		{"no loan with id 5512007", "no loan with id [ID]"},
		{in: "pq: Process 7 waits for AccessExclusiveLock on a two-phase, read/write transaction"},
		{in: "stderr: pre-receive hook declined a non-fast-forward update of the sparse-checkout"},
		{in: "psycopg2.errors.DivisionByZero: division by zero"},
		{in: "org.postgresql.util.PSQLException: the database system is starting up"},
		{in: "rpc error: quota GenerateImagesPerDay is used up"},
		{in: "An error occurred when calling the ConverseStream operation: ekm_workspace_moved"},
		{in: `stderr: {"ok":false,"error":"ekm_workspace_moved"}`},
		{in: "no reply to the request with id 5512007"},
	})
}

func TestARemovedNameIsRemovedEverywhere(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{`pq: relation "loans" is busy; vacuuming loans will help`, `pq: relation "[TABLE]" is busy; vacuuming [TABLE] will help`},
		{`pq: column "snapshot" has a stale snapshot`, `pq: column "[COLUMN]" has a stale snapshot`},
	})
}

func TestCutAndTranslatedText(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{"... FROM loans WHERE shelf = 'B-2' ... canceling statement due to user request", "... [SQL] ... canceling statement due to user request"},
		{"SELECT ... due FROM loans ... WHERE shelf = 2", "[SQL]"},
		{"IOException: pipe is broken\n   bei Lending.Desk.Renew(Int32 id)", "IOException: pipe is broken\n   [STACK]"},
	})
}

func TestListsAndBodies(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{"changes would be overwritten by merge:\n\tShelves\n\told notes\nAborting", "changes would be overwritten by merge:\n\t[PATH]\n\t[PATH]\nAborting"},
		{"Certificate for <tally> matches none of the subject alternative names: [desk, annex]", "Certificate for <[HOST]> matches none of the subject alternative names: [[HOST]]"},
		{`config: { method: 'post', data: '{"shelf":"B2"}' }`, `config: { method: 'post', data: '[VALUE]' }`},
		{"No matching distribution found for lendingkit", "No matching distribution found for [NAME]"},
		{in: "Write to api-billing@anthropic.com or ar@stripe.com."},
	})
}

func TestPasswordsAsArguments(t *testing.T) {
	password := noise(base62, 14)
	checkRewrites(t, Secret, []rewrite{
		{"redis-cli -a " + password + " ping", "redis-cli -a [PASSWORD] ping"},
		{"auth=('desk', '" + password + "')", "auth=('[VALUE]', '[PASSWORD]')"},
		{"{ name: 'auth', args: [ '" + password + "' ] }", "{ name: '[NAME]', args: [[VALUE]] }"},
	})
}

func TestNamesKnownByTheirSpelling(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{"code: failed_precondition\nmessage: LN-55120 is overdue", "code: failed_precondition\nmessage: [ID] is overdue"},
		{"5 NOT_FOUND: member Edda Marlow was not found", "5 NOT_FOUND: member [NAME] [NAME] was not found"},
		{"3 INVALID_ARGUMENT: shelf_mark is too long", "3 INVALID_ARGUMENT: [NAME] is too long"},
		{"npm error Failed at the lendingkit@2.0.1 test script", "npm error Failed at the [NAME]@2.0.1 test script"},
		{"no route to desk.fernhill.museum", "no route to [HOST]"},
		{"code: P2025\nmeta.modelName: BookLoan", "code: P2025\nmeta.modelName: [TABLE]"},
		{"PG::LockNotAvailable in Jobs::RenewLoans", "PG::LockNotAvailable in Jobs::[NAME]"},
		{"error: could not revert 91ab3c2... Waive the fines", "error: could not revert 91ab3c2... [VALUE]"},
		{`stderr: service "tally" is not running`, `stderr: service "[VALUE]" is not running`},
		{"Row [7,noir] in table Loans is missing", "Row [[VALUE]] in table [TABLE] is missing"},
		{"pq: renewing loan LN-55120: too late", "pq: renewing loan [ID]: too late"},
		{"docker: container turntable is paused", "docker: container [NAME] is paused"},
		{"conflict - remove shelves: volume is in use", "conflict - remove [NAME]: volume is in use"},
		{"some instances of model 'Book' have protected foreign keys: {<Loan: Due in May>}", "some instances of model '[TABLE]' have protected foreign keys: [VALUE]"},
		{in: "java.sql.SQLException: TNS-12541: no listener"},
		{in: "no access to storage.objects.list"},
	})
}
