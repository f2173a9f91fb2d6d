package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"pimux/sessions"
)

// The types here read alike from a flag and from JSON. For each number, zero stands for an argument
// that was left out. So a zero that is given is refused, since it would silently mean the default.

// The largest values.
const (
	MaxCount   = 1_000_000_000_000
	MaxDollars = 1_000_000_000
	MaxDays    = 36_500
)

func notA(text, kind string) error {
	hint := ""
	if value, err := strconv.ParseFloat(strings.TrimRight(text, "dhms"), 64); err == nil && value == 0 {
		hint = "; leave it out for the default"
	}
	return fmt.Errorf("%q is not %s%s", sessions.Clip(text, 40), kind, hint)
}

// setJSON takes a number, or one in quotes. A null leaves the argument out.
func setJSON(set func(string) error, data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return set(string(bytes.Trim(data, `"`)))
}

// A Count is a whole number above zero.
type Count int

func (c Count) String() string { return strconv.Itoa(int(c)) }

// Type names the value in help.
func (Count) Type() string { return "int" }

// Set parses a count.
func (c *Count) Set(text string) error {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n != math.Trunc(n) || n < 1 || n > MaxCount {
		return notA(text, fmt.Sprint("a whole number from 1 to ", MaxCount))
	}
	*c = Count(n)
	return nil
}

// UnmarshalJSON reads what Set does.
func (c *Count) UnmarshalJSON(data []byte) error { return setJSON(c.Set, data) }

// Dollars are a budget of money.
type Dollars float64

func (d Dollars) String() string { return strconv.FormatFloat(float64(d), 'f', -1, 64) }

// Type names the value in help.
func (Dollars) Type() string { return "dollars" }

// Set parses an amount.
func (d *Dollars) Set(text string) error {
	amount, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(amount) || amount <= 0 || amount > MaxDollars {
		return notA(text, fmt.Sprint("a budget in dollars, above 0 and up to ", MaxDollars))
	}
	*d = Dollars(amount)
	return nil
}

// UnmarshalJSON reads what Set does.
func (d *Dollars) UnmarshalJSON(data []byte) error { return setJSON(d.Set, data) }

// A Duration is written as "30s", "1h30m" or "7d". A person must give the unit, because one who types 30 may
// mean days or minutes. In JSON a bare number means seconds.
type Duration time.Duration

func (d Duration) String() string {
	if d == 0 { // pflag shows any other text as a default
		return "0"
	}
	return time.Duration(d).String()
}

// Type names the value in help.
func (Duration) Type() string { return "duration" }

// Set parses a duration.
func (d *Duration) Set(text string) error {
	const day = 24 * time.Hour
	parsed, _ := time.ParseDuration(text) // zero if it is none
	if days, ok := strings.CutSuffix(text, "d"); ok {
		if n, err := strconv.ParseFloat(days, 64); err == nil && n > 0 && n <= MaxDays {
			parsed = time.Duration(math.Round(n * float64(day)))
		}
	}
	if parsed <= 0 || parsed > MaxDays*day {
		return notA(text, fmt.Sprintf("a duration with its unit, such as 30s, 5m or 7d, above 0 and up to %dd", MaxDays))
	}
	*d = Duration(parsed)
	return nil
}

// MarshalJSON writes the duration as a string.
func (d Duration) MarshalJSON() ([]byte, error) { return json.Marshal(d.String()) }

// UnmarshalJSON reads what Set does, and a number of seconds.
func (d *Duration) UnmarshalJSON(data []byte) error {
	return setJSON(func(text string) error {
		if seconds, err := strconv.ParseFloat(text, 64); err == nil {
			text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
		}
		return d.Set(text)
	}, data)
}

// JSONText is text that a model may also give as any other JSON value, which it then spells.
type JSONText string

// UnmarshalJSON reads any value. A null leaves the argument out.
func (t *JSONText) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = JSONText(data)
	return nil
}
