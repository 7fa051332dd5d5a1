"""Lends a book through a gateway, with the client that openapi-python-client has generated. Usage: borrow.py URL"""

import sys
import uuid

from library_client import Client
from library_client.api.commands import borrow, buy, count, give_back
from library_client.models import Borrow, Buy, CallOutcome, Count, GiveBack

book, member = f"north/{uuid.uuid4()}", f"south/{uuid.uuid4()}"

with Client(sys.argv[1], raise_on_unexpected_status=True) as client:
    assert buy.sync(client=client, body=Buy(book=book, copies=1)).result == 1
    assert borrow.sync(client=client, body=Borrow(member=member, book=book)).result is True
    assert borrow.sync(client=client, body=Borrow(member=member, book=book)).result is False
    assert count.sync(client=client, body=Count(book=book, members=[member])).result == 1

    error = give_back.sync(client=client, body=GiveBack(member=member, book="north/other"))
    assert error.outcome == CallOutcome.FAILED and not error.may_have_run
    assert error.declared.not_lent.loans == [book]

    assert give_back.sync(client=client, body=GiveBack(member=member, book=book)).result is None
    print(f"{member} has borrowed {book}, and given it back.")
