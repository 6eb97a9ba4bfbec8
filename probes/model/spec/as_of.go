package spec

import "time"

// AsOf is the day whose versions a project gets where it leaves them open.
type AsOf struct {
	Date   string `json:"date,omitempty"`   // as 2023-06-30; "" stands for whatever day it is
	From   string `json:"from"`             // where that comes from, as a phrase
	Chosen bool   `json:"chosen,omitempty"` // by the user, so that nothing else dates the project
}

// End gives the end of that day, or the zero time for today.
func (a AsOf) End() time.Time {
	day, err := time.Parse(time.DateOnly, a.Date)
	if err != nil {
		return time.Time{}
	}
	return day.Add(24*time.Hour - time.Second)
}
