package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

var errNotOwner = errors.New("only its owner may nest or end a pipelined transaction")

type conn = pgx.Conn

// pipelinedTx takes Exec, Query, SendBatch and the rest from its connection.
type pipelinedTx struct{ *conn }

// Pipelined presents a connection as the transaction that is open on it. Its
// owner sends BEGIN and COMMIT along with other statements, which saves the
// round trip that pgx spends on each.
func Pipelined(c *pgx.Conn) pgx.Tx { return pipelinedTx{c} }

func (tx pipelinedTx) Conn() *pgx.Conn                    { return tx.conn }
func (pipelinedTx) Begin(context.Context) (pgx.Tx, error) { return nil, errNotOwner }
func (pipelinedTx) Commit(context.Context) error          { return errNotOwner }
func (pipelinedTx) Rollback(context.Context) error        { return errNotOwner }
func (pipelinedTx) LargeObjects() pgx.LargeObjects        { return pgx.LargeObjects{} }

// RollBackAndRelease ends a pipelined transaction that was not committed. If it
// cannot, the pool closes the connection, which has the same effect.
func RollBackAndRelease(ctx context.Context, c *pgxpool.Conn) {
	const idle = 'I'
	if c.Conn().PgConn().TxStatus() != idle {
		_, _ = c.Exec(ctx, `ROLLBACK`)
	}
	c.Release()
}
