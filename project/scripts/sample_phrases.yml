# The raw material of make_sample.py. Every person, place and talk here is invented.
given: [Amara, Bertil, Chiamaka, Dagny, Emeric, Farida, Goran, Halima, Ilse, Joaquin, Kavita, Lorcan,
  Mirela, Nasrin, Osvaldo, Priyanka, Quentin, Rosalind, Sunniva, Tadashi, Ulrike, Vikram, Wendeline,
  Xiomara, Yusuf, Zofia, Anselm, Noemi, Tobiah, Marguerite]
family: [Abernault, Brindlewick, Castellune, Drozdenko, Eskildry, Fennimark, Galloverde, Hathersby,
  Iwasawara, Jelinovsky, Kettleborn, Lindqvarn, Mbekanu, Nakamichel, Okonjara, Pellegrave, Quillfeather,
  Ravindrale, Szabolay, Thornquist, Umberfield, Vantongel, Wexlerby, Yarrowmere, Zanderholt,
  Oyelaran-Voss, O'Dunnagh, Van Tessling, Marchbrook, Tsengwold]
titles: ["", "", "", "Dr. ", "Prof. ", "Professor "]
buildings: [Larkspur Hall, Tamarack Hall, Quarry Building, Alder Annex, Marlstone Library, Heron Tower]
rooms: ["{building} {number}", "Room {number}, {building}", "{number} {building}", "{initials} {number}",
  "{initials}{number}", "the {building} auditorium", "{building}, Seminar Room {letter}"]
institutions: [Northmarsh University, the Pellam Institute, Greyhaven College, Ostrander Labs,
  the University of East Calder, Brightwater Research]
days: [Monday, Tuesday, Wednesday, Thursday, Friday]
months: [Jan, Feb, Mar, Apr, Sep, Oct, Nov]
angles: ["New Results on {}", "Rethinking {}", "{}: A Progress Report", "The Trouble with {}",
  "Ten Years of {}", "{} in Practice"]
sentences:
  - "Most accounts of {a} take {b} for granted."
  - "We describe a two-year study of {a}, and the places where it went wrong."
  - "I will argue that {a} and {b} are one problem seen from two sides."
  - "A small change to {a} turns out to matter more than {b}."
  - "No background in {a} is assumed."
  - "The second half turns to {b}, with open questions for students."
  - "This is joint work with {other} of {institution}."
  - "Early trials ran from 9:00 to 5:00 each day and touched only on {a}."
closings:
  - "Tea and biscuits from {early} in the lobby."
  - "To meet our guest, call {other} at 555-01{digits}."
  - "Questions go to {other}, office {number}."
  - "Everyone is welcome."
  - ""
boards:
  campus.robotics:
    size: 21
    subjects: [legged locomotion, grasp planning, wheel slip, sonar mapping, arm calibration, sensor fusion]
  campus.biology:
    size: 19
    subjects: [protein folding, root growth, cell signalling, moth migration, gene repair, pond ecology]
  campus.public-policy:
    size: 18
    subjects: [water pricing, transit funding, housing vouchers, ballot design, flood insurance, rural clinics]
  campus.languages:
    size: 18
    subjects: [vowel harmony, word order, loanwords, verb agreement, dialect maps, translation memory]
  campus.teaching:
    size: 17
    subjects: [peer grading, large lectures, office hours, lab reports, exam design, group projects]
  campus.music: {size: 2, subjects: [organ tuning, folk ballads, choir acoustics]}
  campus.careers: {size: 2, subjects: [job interviews, summer placements, salary talks]}
  campus.history: {size: 2, subjects: [canal towns, guild records, salt trade]}
  campus.astronomy: {size: 1, subjects: [dust clouds, variable stars, mirror grinding]}
# Lines are kept as they stand. A paragraph that starts with ~ is wrapped.
layouts:
  - |
    ~{speaker} of {institution} will talk about "{topic}" on {day} at {stime} in {location}. {abstract}
  - |
    WHEN:     {day}, {date}, {times}
    WHERE:    {location}
    SPEAKER:  {speaker}
              {institution}
    TITLE:    {topic}

    ~{abstract}
  - |2
                      *** {topic} ***

                      {speaker}
                      {institution}

                      {day}, {times}
                      {location}

    ~{abstract}
  - |
    ~A reminder that {speaker} is with us today. We start at {stime} sharp in {location}, and should be done by {etime}.
  - |
    ~Please note the new room! The {day} talk by {speaker} has moved to {location}. The time is still {times}. Sorry for the late notice.

    -- {other}
  - |
    Two short talks this {day}, {times}, in {location}:

      1. {speaker}, "{topic}"
      2. {second}, on {a}

    ~{abstract}
  - |
    ~Our next guest is {speaker}, hosted by {other}. {abstract}

    Time: {times}
    Room: {location}

    ~{surname} joined {institution} in 1987 and has written widely on {b}.
