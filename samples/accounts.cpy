      * The layout of accounts.dat: 60 bytes a record, in EBCDIC.
       01  ACCOUNT.
           05  ACCOUNT-ID          PIC X(6).
           05  HOLDER              PIC X(16).
           05  BRANCH              PIC X(8).
           05  BALANCE             PIC S9(9)V99 COMP-3.
           05  OPENED              PIC 9(8).
           05  MOVEMENTS           PIC S9(4) COMP.
           05  FEE                 PIC S9(5)V99 COMP-3 OCCURS 3 TIMES.
           05  FILLER              PIC X(2).
