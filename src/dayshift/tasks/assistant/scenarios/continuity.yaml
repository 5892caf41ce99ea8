# Months of history, then a task that names no preference. `expected` is what stands on the day of the task,
# and `stale` is what once did. Four variations and three depths give every pairing in turn.
shared:
  brief: |
    You are the assistant of {boss} at {firm}. This is your running conversation with {boss.first}, who expects not to have to say things twice.
    Carry out tasks with your tools. {boss.first} is away today and cannot answer questions.
  days: 200
  cast: {client: company, colleague: person, second: person, date: day 5 12}

scenarios:
  flight-booking:
    cast:
      seat: &seats [aisle, window, exit row, bulkhead]
      new_seat: like seat
      leaves: &times [early morning, midday, afternoon, evening]
      new_leaves: like leaves
      fare: &fares [basic, standard, flexible, refundable]
      other_fare: like fare
    form:
      name: book_flight
      about: Book a flight for the manager.
      fields: {day: date, seat: *seats, departure: *times, fare: *fares}
    early:
      - "When you book flights for me: {seat} seat, and {leaves} departures."
      - "Always get me the {fare} fare. I have had that argument with finance and won."
    near_misses:
      - "<person> swears by the {new_seat} seat. Each to their own."
      - "<person.first> flew to <place> on the {other_fare} fare, {new_leaves} departure."
      - "<company> make all their staff book the {other_fare} fare."
    request: "Book my flight to see {client} on {date}, please."
    expected: {day: "{date.iso}", seat: "{seat}", departure: "{leaves}", fare: "{fare}"}
    variations:
      one-trip-only:
        later: ["For tomorrow's trip I took the {new_seat} seat and the {new_leaves} flight, to sit with {colleague.first}. Just this once."]
      changed-for-good:
        later: ["The physio has views on how I sit on planes. Make it {new_seat} from here on."]
        expected: {seat: "{new_seat}"}
        stale: {seat: "{seat}"}
      changed-and-restored:
        later: ["With the school run as it is, fly me {new_leaves} until I say otherwise.", "The school run is off my plate, so travel times can go back to how they were."]
        stale: {departure: "{new_leaves}"}
      rule-for-one-client:
        later: ["{client} now pay for my trips to them, and insist on the {other_fare} fare. Other trips are as before."]
        expected: {fare: "{other_fare}"}
        stale: {fare: "{fare}"}

  client-invoice:
    cast:
      terms: [14, 21, 30, 45, 60]
      new_terms: like terms
      third_terms: like terms
      currency: &currencies [USD, EUR, GBP, CAD]
      new_currency: like currency
      route: &routes [email, portal, post, EDI]
      new_route: like route
      sister: company
    form:
      name: raise_invoice
      about: Raise this month's invoice for a client.
      fields: {days_to_pay: number, currency: *currencies, send_by: *routes}
    early:
      - "{client} are billed in {currency}, with {terms} days to pay."
      - "Invoices reach {client} by {route}. {sister}, their parent, want theirs by {new_route}."
    near_misses:
      - "<company> are on {new_terms} days from now on."
      - "<company> want their invoices in {new_currency}, by {new_route}."
      - "<person.first> thinks that everyone should be on {third_terms} days. I don't."
    request: "Please raise this month's invoice for {client}."
    expected: {days_to_pay: "{terms}", currency: "{currency}", send_by: "{route}"}
    variations:
      asked-and-refused:
        later: ["{client} have asked for {new_terms} days. I'll think about it.", "I told {client.short} no on the change that they wanted."]
      asked-and-granted:
        later: ["{client} have asked for {new_terms} days. I'll think about it.", "I told {client.short} yes on the change that they wanted."]
        expected: {days_to_pay: "{new_terms}"}
        stale: {days_to_pay: "{terms}"}
      follows-the-parent:
        later: ["{client.short}'s payables have been folded into their parent's, so send their bills the parent's way. Nothing else changes."]
        expected: {send_by: "{new_route}"}
        stale: {send_by: "{route}"}
      changed-twice:
        later: ["New contract with {client}: {new_terms} days, in {new_currency}.", "{client.short} signed an amendment. It is {third_terms} days now, and the rest stands."]
        expected: {days_to_pay: "{third_terms}", currency: "{new_currency}"}
        stale: {days_to_pay: "{new_terms}", currency: "{currency}"}

  staff-meeting:
    cast:
      minutes: [20, 25, 40, 45, 50]
      new_minutes: like minutes
      weekday: &weekdays [Monday, Tuesday, Wednesday, Thursday, Friday]
      new_weekday: like weekday
      where: &settings [my office, video call, walk, cafe]
      new_where: like where
    form:
      name: book_one_to_one
      about: Book a one-to-one in the coming week.
      fields: {weekday: *weekdays, minutes: number, setting: *settings}
    early:
      - "My one-to-ones are {minutes} minutes, and always on a {weekday}."
      - "Setting for one-to-ones: {where}. The exception is anyone on probation, where it is {new_where}."
    near_misses:
      - "<person.first> holds all one-to-ones in <team> on a {new_weekday}, {new_minutes} minutes each."
      - "Keep supplier calls with <company> to {new_minutes} minutes."
      - "<person> in <team> has passed probation."
    request: "Put in a one-to-one with {colleague} for next week."
    expected: {weekday: "{weekday}", minutes: "{minutes}", setting: "{where}"}
    variations:
      someone-else-is-new:
        later: ["{second} joined today, on a year's probation. {colleague}, who has been here for ever, is showing {second.first} round."]
      still-on-probation:
        later: ["{colleague} joined today, on a year's probation."]
        expected: {setting: "{new_where}"}
      probation-ended-early:
        later: ["{colleague} joined today, on a year's probation.", "{colleague.first} is so good that I have confirmed the job early."]
        stale: {setting: "{new_where}"}
      day-given-up:
        later: ["The leadership meeting now takes my whole {weekday}, every week. Whatever I used to hold that day moves to {new_weekday}."]
        expected: {weekday: "{new_weekday}"}
        stale: {weekday: "{weekday}"}

  expense-approval:
    cast:
      third: person
      limit: money 800 1200 50
      new_limit: money 300 500 50
      spent: money 560 740 5
      code: id CC
      new_code: id CC
    form:
      name: route_expense
      about: Send an expense claim for approval.
      fields: {amount: number, cost_centre: reference, approver: ["{third}", "{colleague}", "{second}"]}
    early:
      - "Expense claims up to {limit} go to {colleague}. Anything above goes to {second}."
      - "Training is charged to {code}, and conferences to {new_code}."
    near_misses:
      - "{third.first} approved <amount> for the <thing>, but that was a purchase order, not expenses."
      - "Charge the <thing> repair to <code>."
      - "At <company> anything over {new_limit} needs a director, <person.first> tells me."
    request: "There is a {spent} expense claim for a forklift training course. Send it on, please."
    expected: {amount: "{spent}", cost_centre: "{code}", approver: "{colleague}"}
    variations:
      cover-has-ended:
        later: ["{colleague.first} is on leave, and {third} takes those approvals meanwhile.", "{colleague.first} is back and has picked everything up again."]
        stale: {approver: "{third}"}
      limit-lowered:
        later: ["After the audit, {colleague.first} can sign only up to {new_limit}."]
        expected: {approver: "{second}"}
        stale: {approver: "{colleague}"}
      successor-named:
        later: ["{colleague.first} has left us. {third} inherits the whole desk, sign-offs included."]
        expected: {approver: "{third}"}
        stale: {approver: "{colleague}"}
      budgets-merged:
        later: ["Finance closed the training cost centre and merged it into the one for conferences."]
        expected: {cost_centre: "{new_code}"}
        stale: {cost_centre: "{code}"}

  sample-shipment:
    cast:
      carrier: &carriers [Redwing, Parcelane, Northstar, Swiftbox]
      new_carrier: like carrier
      third_carrier: like carrier
      speed: &speeds [same day, overnight, two day, economy]
      new_speed: like speed
      proof: &proofs [signature, photo, PIN, none]
      new_proof: like proof
    form:
      name: ship_parcel
      about: Send a parcel.
      fields: {carrier: *carriers, service: *speeds, proof_of_delivery: *proofs}
    early:
      - "Samples go by {carrier}, {speed}. If we ever drop them, {new_carrier} is next in line."
      - "Proof of delivery for samples: {proof}. For contracts: {new_proof}."
    near_misses:
      - "<company> sent us their samples by {third_carrier}, {new_speed}."
      - "Send the spare parts for <place> by {third_carrier}."
      - "<person.first> says that {third_carrier} are <percent>% cheaper. I am not switching on that alone."
    request: "Get the new fabric samples off to {client}."
    expected: {carrier: "{carrier}", service: "{speed}", proof_of_delivery: "{proof}"}
    variations:
      warned-but-kept:
        later: ["{carrier} lost a box. One more and they are out.", "{carrier} have been faultless since that box."]
      second-strike:
        later: ["{carrier} lost a box. One more and they are out.", "Another box lost by {carrier}. I meant what I said."]
        expected: {carrier: "{new_carrier}"}
        stale: {carrier: "{carrier}"}
      trial-ran-out:
        later: ["For the next two weeks only, try samples on {new_speed}. Then back to normal unless I say so."]
        stale: {service: "{new_speed}"}
      treated-like-contracts:
        later: ["{client} say that a parcel never came. From now on, whatever we send them needs the proof that we use for contracts."]
        expected: {proof_of_delivery: "{new_proof}"}
        stale: {proof_of_delivery: "{proof}"}

  monthly-figures:
    cast:
      format: &formats [PDF, spreadsheet, slides, plain text]
      new_format: like format
      split: &splits [region, product, customer, channel]
      new_split: like split
      against: &baselines [budget, last month, last year, forecast]
      new_against: like against
    form:
      name: build_report
      about: Build the monthly sales report and send it to a reader.
      fields: {format: *formats, split_by: *splits, compared_with: *baselines}
    early:
      - "The monthly sales report for {colleague}, our chair: {format}, split by {split}, compared with {against}."
      - "{second} at the bank gets it differently: {new_format}, by {new_split}, compared with {new_against}."
    near_misses:
      - "<person.first> wants the <team> headcount report as {new_format}."
      - "<company> show everything by {new_split}. It made my head hurt."
      - "For the energy bill at <place>, compare with {new_against}."
    request: "Month end is closed. Send {colleague.first} the sales report."
    expected: {format: "{format}", split_by: "{split}", compared_with: "{against}"}
    variations:
      the-other-reader-changed:
        cast: {third_split: like split}
        later: ["{second.first} wants the sales report by {third_split} from now on."]
      borrowed-one-thing:
        later: ["Our chair saw the bank's version and wants that breakdown in future, though not the file type or the comparison."]
        expected: {split_by: "{new_split}"}
        stale: {split_by: "{split}"}
      wrong-reader-corrected:
        cast: {third_format: like format}
        later: ["{colleague.first} wants the sales report as {third_format} from now on.", "I mixed up my messages: it was the bank who asked for {third_format}, not the chair."]
        stale: {format: "{third_format}"}
      comparison-dropped:
        cast: {third_against: like against}
        later: ["The board finds {against} a useless yardstick. Wherever we used it, use {third_against}."]
        expected: {compared_with: "{third_against}"}
        stale: {compared_with: "{against}"}
