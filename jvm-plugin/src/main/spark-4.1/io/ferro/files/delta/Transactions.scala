package io.ferro.files.delta

import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.delta._

import io.ferro.conf.Settings

/** Delta asks a thread's observer for each transaction. One that somebody else has set stays. */
private object Transactions extends TransactionExecutionObserver {
  def takeOverOnThisThread(): Unit =
    if (TransactionExecutionObserver.getObserver eq NoOpTransactionExecutionObserver)
      TransactionExecutionObserver.setObserver(this)

  override def startingTransaction(start: => OptimisticTransaction): OptimisticTransaction =
    start match {
      case own if SparkSession.getActiveSession.exists(isOurs) => new Transaction(own)
      case own => own
    }

  /** The thread may have gone on to an application without Ferro's rules. */
  private def isOurs(session: SparkSession) =
    Settings.Enabled(session.sessionState.conf) && session.sessionState.planner.strategies.contains(
      Constraints.strategy)

  override def advanceToNextThreadObserver(): Unit = ()
  override def createChild(): TransactionExecutionObserver = this
  override def preparingCommit[T](prepare: => T): T = prepare
  override def beginDoCommit(): Unit = ()
  override def beginBackfill(): Unit = ()
  override def beginPostCommit(): Unit = ()
  override def transactionCommitted(): Unit = ()
  override def transactionAborted(): Unit = ()
}
