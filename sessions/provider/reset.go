package provider

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file holds the ways in which a provider says when to come back.

// farthest keeps an absurd figure from overflowing a time.Duration.
const farthest = 366 * 24 * time.Hour

const (
	amount  = `(\d+(?:\.\d+)?) ?(milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d)`
	amounts = `((?:` + amount + `(?:,? (?:and )?)?)+)\b`
)

var (
	oneAmount = anyOf(amount)
	// Such as "Please retry in 8s", "Try again in ~42 min" and "Your quota will reset after 2h3m4s".
	delayInWords = anyOf(`(?:(?:retry|again|resets?|refresh(?:es)?) (?:in|after)|wait|retry_?delay\W+|server requested) ?(?:~|about |approximately )?` + amounts)
	// A field of a JSON body, which may itself be inside a JSON string.
	resetField = anyOf(`(?:resets?_?at|resets_in_seconds|retry[_-]after(?:_seconds)?|x-ratelimit-reset)\\*" ?: ?\\*"?(\d[\d.]*(?:-[\d-]+T[\w:.+-]+)?)`, `limit reached\|(\d{10})`)
	// A time without its zone is left out: it is the provider's, which may be hours from the user's.
	dateInWords  = anyOf(`(?:resets?|again|access) (?:at|on|after) (\d{4}-\d\d-\d\d)(?:T| at | )(\d\d:\d\d)(:\d\d)?(?:\.\d+)? ?(?:Z|UTC|GMT|([+-]\d\d:\d\d))`)
	clockInWords = anyOf(`(?:resets?|again)(?: at)? (\d\d?)(?::(\d\d))? ?([ap]m)? ?(?:\((\w+/[\w/+-]+|UTC)\)|(?:GMT|UTC)([+-]\d\d?)?)`)
)

// retryTime returns the latest time that an error names, or zero. The headers about windows come with
// every response, so they count only for an error that is known to be a limit.
func retryTime(words string, headers map[string]string, limited bool, now time.Time) time.Time {
	times := []time.Time{
		parseTime(headers["retry-after"], now), parseTime(headers["retry-after-ms"]+"ms", now),
		parseTime(submatch(delayInWords, words), now), parseTime(submatch(resetField, words), now),
		namedDate(words), namedClock(words, now),
	}
	if latest := slices.MaxFunc(times, time.Time.Compare); !latest.IsZero() || !limited {
		return latest
	}
	for name, value := range headers {
		// Each window has a pair, such as x-ratelimit-reset-tokens and x-ratelimit-remaining-tokens.
		spent := headers[strings.Replace(name, "reset", "remaining", 1)] == "0" || headers[strings.Replace(name, "reset", "status", 1)] == "rejected"
		if strings.Contains(name, "reset") && spent {
			times = append(times, parseTime(value, now))
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

func submatch(pattern *regexp.Regexp, words string) string {
	if match := pattern.FindStringSubmatch(words); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

// parseTime reads a date, a Unix time in seconds or milliseconds, or a delay. It returns zero for anything else.
func parseTime(text string, now time.Time) time.Time {
	if at, err := http.ParseTime(text); err == nil {
		return at
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		switch {
		case number >= 1e12:
			return after(now, number/1000-float64(now.UnixMilli())/1000)
		case number >= 1e9:
			return after(now, number-float64(now.UnixMilli())/1000)
		case number >= 0:
			return after(now, number)
		}
		return time.Time{}
	}
	parts := oneAmount.FindAllStringSubmatch(strings.ToLower(text), -1)
	if parts == nil {
		return time.Time{}
	}
	var seconds float64
	for _, part := range parts {
		number, _ := strconv.ParseFloat(part[1], 64) // too large a one is infinite, which after cuts down
		seconds += number * secondsIn(part[2])
	}
	return after(now, seconds)
}

func secondsIn(unit string) float64 {
	if unit == "ms" || strings.HasPrefix(unit, "milli") {
		return 0.001
	}
	return map[byte]float64{'s': 1, 'm': 60, 'h': 3600, 'd': 86400}[unit[0]]
}

// after returns a time on the wall clock, which goes on while a laptop sleeps.
func after(now time.Time, seconds float64) time.Time {
	delay := time.Duration(min(seconds, farthest.Seconds()) * float64(time.Second))
	return now.Round(0).Add(delay.Round(time.Millisecond))
}

// namedDate reads such as "You will regain access on 2030-02-01 at 00:00 UTC".
func namedDate(words string) time.Time {
	match := dateInWords.FindStringSubmatch(words)
	if match == nil {
		return time.Time{}
	}
	at, _ := time.Parse(time.RFC3339, match[1]+"T"+match[2]+cmp.Or(match[3], ":00")+cmp.Or(match[4], "Z")) // zero if it is no date
	return at
}

// namedClock reads such as "resets 3pm (Europe/Berlin)" and "resets at 10:57 PM GMT-3".
func namedClock(words string, now time.Time) time.Time {
	match := clockInWords.FindStringSubmatch(words)
	if match == nil {
		return time.Time{}
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // a part that is left out is zero
		return n
	}
	zone := time.FixedZone("", number(match[5])*3600)
	if match[4] != "" {
		named, err := time.LoadLocation(match[4])
		if err != nil {
			return time.Time{}
		}
		zone = named
	}
	hour := number(match[1])
	switch strings.ToLower(match[3]) {
	case "am":
		hour %= 12
	case "pm":
		hour = hour%12 + 12
	}
	year, month, day := now.In(zone).Date()
	at := time.Date(year, month, day, hour, number(match[2]), 0, 0, zone)
	if now.Sub(at) > 10*time.Minute { // one that has only just passed is late, and not tomorrow's
		return at.AddDate(0, 0, 1)
	}
	return at
}
