package postgres

import (
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"
)

// Column returns one field of each row, as an array for unnest.
func Column[Row, Field any](rows []Row, field func(Row) Field) []Field {
	values := make([]Field, len(rows))
	for i, row := range rows {
		values[i] = field(row)
	}
	return values
}

// textArrayCodec sends arrays whose elements are their own binary form: text,
// json and bytea. pgx would box each element and regrow its buffer many times,
// which for a batch of reports is half of all that the server allocates.
type textArrayCodec struct{ *pgtype.ArrayCodec }

func registerTextArrays(types *pgtype.Map) {
	for _, name := range []string{"_text", "_json", "_bytea"} {
		plain, _ := types.TypeForName(name)
		types.RegisterType(&pgtype.Type{Name: name, OID: plain.OID, Codec: textArrayCodec{plain.Codec.(*pgtype.ArrayCodec)}})
	}
}

func (c textArrayCodec) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if format == pgtype.BinaryFormatCode {
		switch value.(type) {
		case []string:
			return textArray[string]{c.ElementType.OID, func(string) bool { return false }}
		case [][]byte:
			return textArray[[]byte]{c.ElementType.OID, func(b []byte) bool { return b == nil }}
		}
	}
	return c.ArrayCodec.PlanEncode(m, oid, format, value)
}

type textArray[T string | []byte] struct {
	elementOID uint32
	isNull     func(T) bool
}

func (a textArray[T]) Encode(value any, buf []byte) ([]byte, error) {
	const word, null = 4, 1<<32 - 1
	elements := value.([]T)
	if elements == nil {
		return nil, nil // NULL
	}
	var size, hasNull int
	for _, e := range elements {
		if size += word + len(e); a.isNull(e) {
			hasNull = 1
		}
	}
	const dimensions, lowerBound = 1, 1
	header := [...]uint32{dimensions, uint32(hasNull), a.elementOID, uint32(len(elements)), lowerBound}
	buf = slices.Grow(buf, word*len(header)+size)
	for _, field := range header {
		buf = binary.BigEndian.AppendUint32(buf, field)
	}
	for _, e := range elements {
		if a.isNull(e) {
			buf = binary.BigEndian.AppendUint32(buf, null)
			continue
		}
		buf = append(binary.BigEndian.AppendUint32(buf, uint32(len(e))), e...)
	}
	return buf, nil
}
