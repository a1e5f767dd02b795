package warehouse

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestUnpreparedStatementsShareTheDriversDatabase(t *testing.T) {
	e := newExecutor()
	defer func() { requireNoError(t, e.close()) }()

	requireNoError(t, e.execute(t.Context(), "create table t as select 42 as answer"))
	var answer int
	if err := e.pool.QueryRowContext(t.Context(), "from t").Scan(&answer); answer != 42 || err != nil {
		t.Errorf("the driver read %d (error %v), expected 42", answer, err)
	}
	if err := e.execute(t.Context(), "from absent"); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("a missing table gave the error %v", err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := e.execute(ctx, "select max(hash(i)) from range(1000000000000) as r(i)"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a canceled statement returned %v", err)
	}
}
