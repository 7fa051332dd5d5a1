package com.example.library;

import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.FailsWith;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.ReadOnly;
import dev.rookery.Ref;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Lends books. A key starts with its branch, as in {@code north/emma} or {@code south/ann}. */
public final class Library extends StateMachine {
    static final class Book extends PRObject {
        int onShelf;
        Book sequel;

        @ReadOnly
        boolean isAvailable() {
            return onShelf > 0;
        }
    }

    static final class Member extends PRObject {
        List<String> loans = new ArrayList<>();
    }

    /** Gives the copies on the shelf. */
    public record Buy(String book, int copies) implements Command<Integer> {}

    /** Says whether there was a copy. */
    public record Borrow(String member, String book) implements Command<Boolean> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(member, book);
        }
    }

    public static final class NotLent extends RuntimeException {
        public final List<String> loans;

        NotLent(String message, List<String> loans) {
            super(message);
            this.loans = loans;
        }
    }

    @FailsWith(NotLent.class)
    public record GiveBack(String member, String book) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(member, book);
        }
    }

    /** Gives the copies of a book that are on the shelf or with those members. */
    public record Count(String book, List<String> members) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(book).and(Footprint.reads(members));
        }
    }

    public record SetSequel(String book, String sequel) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(book).and(Footprint.reads(sequel));
        }
    }

    public record IsSequelIn(String book) implements DataDependent<Boolean> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(book);
        }
    }

    public Library() {
        stores(Book.class);
        on(Buy.class, buy -> write(Book.class, buy.book()).onShelf += buy.copies());
        stores(Member.class);
        on(Borrow.class, this::borrow);
        onVoid(GiveBack.class, this::giveBack);
        on(Count.class, this::count);
        onVoid(SetSequel.class, set -> write(Book.class, set.book()).sequel = read(Book.class, set.sequel()));
        on(IsSequelIn.class, this::isSequelIn);
    }

    @Override
    public PartitioningOracle oracle() {
        return key -> PartitioningOracle.byHash().slot(key.substring(0, key.indexOf('/') + 1));
    }

    private boolean borrow(Borrow borrow) {
        Book book = read(Book.class, borrow.book());
        if (book == null || !book.isAvailable()) {
            return false;
        }
        write(Book.class, borrow.book()).onShelf--;
        write(Member.class, borrow.member()).loans.add(borrow.book());
        return true;
    }

    private void giveBack(GiveBack back) {
        write(Book.class, back.book()).onShelf++;
        List<String> loans = write(Member.class, back.member()).loans;
        if (!loans.remove(back.book())) {
            throw new NotLent(back.member() + " does not have " + back.book(), loans);
        }
    }

    private int count(Count count) {
        Book book = read(Book.class, count.book());
        int copies = book == null ? 0 : book.onShelf;
        for (String key : count.members()) {
            Member member = read(Member.class, key);
            copies += member == null ? 0 : Collections.frequency(member.loans, count.book());
        }
        return copies;
    }

    private boolean isSequelIn(IsSequelIn ask) {
        Book book = read(Book.class, ask.book());
        if (book == null || book.sequel == null) {
            return false;
        }
        need(Footprint.reads(Ref.of(book.sequel).key()));
        return book.sequel.isAvailable();
    }
}
