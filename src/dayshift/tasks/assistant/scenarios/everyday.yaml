# The talk that fills a history. What follows " // " is the assistant's reply; without it, one of `replies`.
# Nothing here may bear on what a scenario asks.
cast:
  firm: company
  company: company
  person: person
  other: person
  place: place
  day: day 2 20
  later_day: day 25 60
  count: number 3 40
  large: number 120 900
  percent: number 2 18
  amount: money 200 9000 10
  order: id PO
  invoice: id INV
  ticket: id OPS
  code: id CC
  room: [the boardroom, the canteen, the loading bay, reception, the training room, the workshop]
  team: [sales, finance, dispatch, support, purchasing, engineering, marketing]
  thing: [forklift, label printer, franking machine, coffee machine, van, shutter door, projector, alarm panel]
replies: [Noted., Understood., Got it., "Thanks, I have that.", "Right, noted.", I'll keep that in mind., Okay.]
talk:
  - "<person> starts in <team> on <day>. // Good to know. Shall I draft a welcome note nearer the time?"
  - "The <thing> is playing up again. <person.first> has logged it as <ticket>."
  - "Give me one line to thank <person.first> for staying late. // \"<person.first>, thank you for staying on last night. It made a real difference.\""
  - "<company> paid <invoice> at last, <amount>."
  - "Fire drill on <day>. We assemble by <room> this time."
  - "How do I say no to <company> politely? They want us at their trade show. // \"Thank you for thinking of us. We can't join this year, and hope it goes well.\""
  - "<person> is moving from <team> to the <place> office."
  - "Stock count came out <count> short on cartons. // That is worth a recount before anyone writes it off."
  - "I had a good call with <person> at <company>. Nothing to do yet."
  - "Subject line for a mail about <room> being closed on <day>? // \"Please note: <room> is closed on <day>\""
  - "Returns were down <percent>% last month. // Good news. It may be worth telling the floor."
  - "The auditors want <count> sample files by <day>. <person.first> is pulling them."
  - "<company> have a new account manager, <person>."
  - "Shorten this: 'We are writing to let you know that the <thing> has now been repaired.' // \"The <thing> is fixed.\""
  - "Roadworks outside until <later_day>, so the drivers are grumbling."
  - "Remind me what a credit note does? // It reduces what a customer owes on an invoice that has already gone out."
  - "<person.first> and <other.first> are swapping shifts next week. Fine by me."
  - "We had <large> orders last week, and dispatch coped."
  - "Three headings for my talk to <team>? // Where we are, what is changing, and what I need from you."
  - "The insurer's survey is on <day>. They will start in <room>."
  - "<company> want to visit. I said not before <later_day>."
  - "Is it 'fewer pallets' or 'less pallets'? // Fewer, since you can count them."
  - "<order> arrived with <count> boxes dented. <person.first> took photos."
  - "I'm thinking of repainting <room>. Just thinking aloud. // A quiet week would suit, if you go ahead."
  - "The <team> budget is running <percent>% over. I'll raise it with <person.first>."
  - "One interview question for a job in <team>? // \"Tell me about a mistake you caught late, and what you did next.\""
  - "<person> passed the first-aid course."
  - "The lease on the <thing> ends on <later_day>. No decision yet."
  - "Make this friendlier: 'Send the figures.' // \"Could you send the figures when you have a moment? Thanks.\""
  - "<company> lost the <place> contract, I hear."
  - "Broadband was down for <count> minutes this morning. // If it happens again, a log of the outages will help with the provider."
  - "We raised <amount> at the charity run. // Well done, everyone."
  - "<person.first> asked about more shelving in <room>. I said get two quotes."
  - "What does FOB mean again? // Free on board: the risk passes to the buyer once the goods are on the ship."
  - "Ignore the mail from <company> about a domain renewal. It is a scam."
  - "Close <ticket> in your head, <person.first> sorted it."
  - "The staff survey closes on <day>. <count> replies so far."
  - "A line for <person.first>'s leaving card? // \"It won't be the same without you. All the best for what comes next.\""
  - "Power is off in <room> on <day> for rewiring."
  - "<company> queried <invoice>, but it was their own mistake."
  - "The new starters in <team> need badges. <person.first> is on it."
  - "Should I chase <company> today or wait? They are <count> days late with a drawing. // I would send a short, friendly nudge today."
  - "The recycling pickup has moved to <day>."
  - "Long day. The <team> review overran by an hour. // That sounds tiring. Anything you want written up can wait."
  - "The <place> branch sold <large> units, their best month."
  - "We are trialling a new <thing> until <later_day>."
  - "An opening line for the newsletter? // \"It has been a busy month, above all in <team>.\""
  - "<person> from <company> sent chocolates. They are in <room>."
