package claude

import (
	"cmp"
	"time"

	"github.com/tokenlake/tokenlake/schema"
)

const (
	// maxJitter is the largest decrease between timestamps that is not a step of the clock.
	// Lines are logged slightly out of order.
	maxJitter = schema.Time(10 * time.Second / time.Microsecond)
	// maxUnconfirmedJump is the largest change of time that a single line can establish.
	maxUnconfirmedJump = schema.Time(365 * 24 * time.Hour / time.Microsecond)
)

// clock follows the timestamps of a transcript, which date its cost-state lines and
// delimit the calls that those lines include. The system clock can step backward,
// and a single line can have an arbitrary date.
type clock struct {
	FirstLineAt schema.Time `json:",omitempty"`
	LastLineAt  schema.Time `json:",omitempty"`
	// Now is the current time, ignoring jitter and unconfirmed jumps.
	Now schema.Time `json:",omitempty"`
	// Latest is the maximum of Now and of the times of the session's own calls.
	Latest schema.Time `json:",omitempty"`
	// The backward steps so far lie within the range from StepTo to StepFrom.
	StepFrom schema.Time `json:",omitempty"`
	StepTo   schema.Time `json:",omitempty"`
}

func (c *clock) observeLine(at schema.Time) {
	if !at.IsInValidRange() {
		return
	}
	isNear := func(other schema.Time) bool { return max(at-other, other-at) <= maxUnconfirmedJump }
	if (c.Now == 0 || isNear(c.Now) || isNear(c.LastLineAt)) && (at > c.Now || at < c.Now-maxJitter) {
		c.Now = at
		c.observeTime(at)
	}
	c.FirstLineAt, c.LastLineAt = cmp.Or(c.FirstLineAt, at), at
}

// observeTime records a time at which the session was active.
func (c *clock) observeTime(at schema.Time) {
	if at < c.Latest-maxJitter {
		c.StepFrom, c.StepTo = c.Latest, min(cmp.Or(c.StepTo, at), at)
	}
	c.Latest = max(c.Latest, at)
}

// findCountedRange returns the bounds of the calls that totals counted since startedAt may
// include. Each is zero unless it lies outside the range from startedAt to Now.
func (c *clock) findCountedRange(startedAt schema.Time) (from, until schema.Time) {
	switch {
	case c.Latest < startedAt: // the clock stepped back before any line was logged
		from = min(c.FirstLineAt, cmp.Or(c.StepTo, c.FirstLineAt))
	case c.StepTo < startedAt && startedAt <= c.StepFrom:
		from = c.StepTo
	}
	if c.Latest > c.Now {
		until = c.Latest
	}
	return from, until
}
